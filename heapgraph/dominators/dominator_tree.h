// Which object keeps which alive. A dominates B if every path from the roots to B passes through A, where paths
// start only at the earliest tier of roots that reaches B.
#pragma once

#include "base/memory_need.h"
#include "base/work.h"
#include "heapgraph/dominators/clusters.h"
#include "heapgraph/dominators/native_retention.h"
#include "heapgraph/heap_graph.h"

namespace heaproot {

/// Its nodes are the graph's objects, then one for each root, then `top()`.
class DominatorTree {
 public:
  /// Exact. O(edges * log nodes) at worst and close to linear on heaps. Tests choose small stretches.
  explicit DominatorTree(const HeapGraph& graph, const Work& work = {}, NodeId stretch_size = Clusters::kUsualStretch);

  /// An excerpt of a tree that was stored. It knows only the nodes that it is then given by `restore`.
  DominatorTree(const HeapGraph& graph, uint64_t live_objects, NativeRetention native);
  /// Threads may restore distinct nodes at once.
  void restore(NodeId node, NodeId parent, Bytes retained);

  /// The parent of the roots, and of objects that several roots share.
  NodeId top() const { return top_; }
  bool is_object(NodeId node) const { return node < object_count_; }
  NodeId node_of_root(size_t root) const { return object_count_ + static_cast<NodeId>(root); }
  size_t root_index(NodeId node) const { return node - object_count_; }

  bool is_live(NodeId node) const { return near_parents_[node] != kGarbage; }
  /// The immediate dominator. kNoNode for garbage; the top is its own.
  NodeId parent(NodeId node) const {
    const uint16_t near = near_parents_[node];
    if (near == kHead) return head_parents_[is_excerpt_ ? node : heads_.rank(node)];
    return near == kGarbage ? kNoNode : node - node % kNodesPerStretch + near - 1;
  }
  /// Bytes freed if `node` became unreachable, its own included. Weak references keep nothing alive. O(1).
  Bytes retained_size(NodeId node) const { return retained_[node]; }
  /// The native blocks that would go with them.
  const NativeRetention& retained_native() const { return native_; }

  /// Whether there are enough of those to show, and to rank by. Every process has a few.
  bool native_matters() const { return weighs_native_; }
  Bytes weight_of(NodeId node) const { return retained_[node] + (weighs_native_ ? native_[node] : 0); }

  /// The nodes whose parents may lie in another stretch, and by their ranks, the parents of those that are live.
  const RankedSet& heads() const { return heads_; }
  std::span<const NodeId> head_parents() const { return head_parents_; }

  Bytes memory_bytes() const;
  uint64_t live_objects() const { return live_objects_; }
  Bytes live_bytes() const { return retained_[top_]; }

 private:
  class Builder;

  static constexpr Bytes kLeastNativeThatMatters = 1'000'000;
  static constexpr uint16_t kGarbage = 0;
  static constexpr uint16_t kHead = UINT16_MAX;

  NodeId object_count_;
  NodeId top_;
  uint64_t live_objects_ = 0;
  RankedSet heads_;
  /// For a live member of a cluster, one more than its parent's position among kNodesPerStretch nodes.
  BulkArray<uint16_t> near_parents_;
  /// By cluster. In an excerpt every node counts as a head.
  BulkArray<NodeId> head_parents_;
  TotalArray retained_;
  NativeRetention native_;
  bool weighs_native_ = false;
  bool is_excerpt_ = false;
};

}  // namespace heaproot
