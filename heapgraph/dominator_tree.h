// Which object keeps which alive. A dominates B if every path from the roots to B passes through A, where paths
// start only at the earliest tier of roots that reaches B.
#pragma once

#include "base/work.h"
#include "heapgraph/heap_graph.h"
#include "heapgraph/native_retention.h"

namespace heaproot {

/// Its nodes are the graph's objects, then one for each root, then `top()`.
class DominatorTree {
 public:
  static constexpr Bytes kBytesPerNode = 12;

  /// Exact. O(edges * log nodes) at worst and close to linear on heaps.
  explicit DominatorTree(const HeapGraph& graph, const Work& work = {});

  /// The parent of the roots, and of objects that several roots share.
  NodeId top() const { return top_; }
  bool is_object(NodeId node) const { return node < object_count_; }
  NodeId node_of_root(size_t root) const { return object_count_ + static_cast<NodeId>(root); }
  size_t root_index(NodeId node) const { return node - object_count_; }

  bool is_live(NodeId node) const { return parents_[node] != kNoNode; }
  /// The immediate dominator. kNoNode for garbage; the top is its own.
  NodeId parent(NodeId node) const { return parents_[node]; }
  /// Bytes freed if `node` became unreachable, its own included. Weak references keep nothing alive. O(1).
  Bytes retained_size(NodeId node) const { return retained_[node]; }
  /// For a pass over `order`, which jumps about: starts loading the parent and the size of a node that comes soon.
  void prefetch(NodeId node) const {
    heaproot::prefetch(&parents_[node]);
    retained_.prefetch(node);
  }
  /// The native blocks that would go with them.
  const NativeRetention& retained_native() const { return native_; }

  /// Whether there are enough of those to show, and to rank by. Every process has a few.
  bool native_matters() const { return weighs_native_; }
  Bytes weight_of(NodeId node) const { return retained_[node] + (weighs_native_ ? native_[node] : 0); }

  /// The live nodes, each after its parent, starting with the top.
  std::span<const NodeId> order() const { return order_; }

  uint64_t live_objects() const { return live_objects_; }
  Bytes live_bytes() const { return retained_[top_]; }

 private:
  static constexpr Bytes kLeastNativeThatMatters = 1'000'000;

  NodeId object_count_;
  NodeId top_;
  uint64_t live_objects_ = 0;
  BulkArray<NodeId> parents_;
  BulkArray<NodeId> order_;
  SizeArray retained_;
  NativeRetention native_;
  bool weighs_native_ = false;
};

}  // namespace heaproot
