// Which object keeps which alive. A dominates B if every path from the roots to B passes through A, where paths
// start only at the earliest tier of roots that reaches B.
#pragma once

#include <array>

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

  /// Gives each live node the state `derive(worker, node, its parent's state)`, where the top has 0, and calls
  /// `visit(worker, node, its parent's state, its state)` once for each but the top. Several threads go through the
  /// nodes in address order, and may derive a state more than once. It takes 4 bytes a node.
  template <typename Derive, typename Visit>
  void descend(const Work& work, Derive derive, Visit visit) const;
  /// The live nodes, each after its parent, starting with the top.
  BulkArray<NodeId> order() const;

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

template <typename Derive, typename Visit>
void DominatorTree::descend(const Work& work, Derive derive, Visit visit) const {
  require_memory(sizeof(uint32_t) * top_);
  // Each is one more than the state, so that fresh pages mean "not known yet".
  BulkArray<uint32_t> states(size_t{top_} + 1);
  states[top_] = 1;
  const auto known = [&](NodeId node) { return std::atomic_ref(states[node]).load(std::memory_order_relaxed); };
  const auto learn = [&](unsigned worker, NodeId node, uint32_t above) {
    const uint32_t state = derive(worker, node, above - 1) + 1;
    std::atomic_ref(states[node]).store(state, std::memory_order_relaxed);
    return state;
  };
  work.for_ranges(top_, [&](size_t first, size_t end, unsigned worker) {
    std::vector<NodeId> climbed;
    std::array<NodeId, 64> parents{};
    for (auto start = static_cast<NodeId>(first); start < end; start += parents.size()) {
      const auto count = static_cast<NodeId>(std::min(parents.size(), end - start));
      for (NodeId index = 0; index < count; ++index) {
        parents[index] = parent(start + index);
        prefetch(&states[std::min(parents[index], top_)]);
      }
      for (NodeId index = 0; index < count; ++index) {
        if (parents[index] == kNoNode) continue;
        uint32_t above = 0;
        for (NodeId node = parents[index]; (above = known(node)) == 0; node = parent(node)) climbed.push_back(node);
        for (; !climbed.empty(); climbed.pop_back()) above = learn(worker, climbed.back(), above);
        const uint32_t own = known(start + index);
        visit(worker, start + index, above - 1, (own != 0 ? own : learn(worker, start + index, above)) - 1);
      }
    }
  });
}

}  // namespace heaproot
