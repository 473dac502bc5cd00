// Most objects have one referrer, which was allocated at about the same time. That referrer is their dominator, and no
// search is needed to find it.
//
// So the heap is cut into stretches of neighbouring nodes. An object is a *member* if its only reference comes from its
// own stretch; any other that has a reference is a *head*. A head with the members below it is a *cluster*: a tree that
// can be entered only at the head. A reference to a head is an *exit*. Each root is a cluster too, and so is the top
// above them.
#pragma once

#include "base/ranked_set.h"
#include "heapgraph/sweep.h"

namespace heaproot {

/// A head's position among the heads, in the order of the nodes.
using ClusterId = uint32_t;

class Clusters {
 public:
  struct Stretch {
    NodeId first;
    NodeId end;
  };

  /// So many fit in the fastest caches together with what is worked out for them.
  static constexpr NodeId kUsualStretch = 1 << 13;

  /// `stretch_size` is a power of two from 64 to kNodesPerStretch. O(nodes + edges).
  Clusters(const HeapGraph& graph, NodeId stretch_size, const Work& work);

  const RankedSet& heads() const& { return heads_; }
  RankedSet heads() && { return std::move(heads_); }
  NodeId stretch_size() const { return stretch_size_; }
  size_t stretch_count() const { return (size_t{objects_} + stretch_size_ - 1) / stretch_size_; }
  Stretch stretch(size_t index) const {
    const auto first = static_cast<NodeId>(index * stretch_size_);
    return {first, first + std::min(stretch_size_, objects_ - first)};
  }
  /// At least as many as its clusters have.
  EdgeId most_exits(size_t stretch) const { return most_exits_[stretch]; }

 private:
  NodeId objects_;
  NodeId stretch_size_;
  RankedSet heads_;
  std::vector<EdgeId> most_exits_;
};

/// Goes through clusters of objects, always in the same order. Each thread has its own.
class ClusterWalker {
 public:
  ClusterWalker(const HeapGraph& graph, const Clusters& clusters)
      : graph_(graph), clusters_(clusters), stack_(size_t{std::min(clusters.stretch_size(), graph.node_count())} + 1) {}

  /// Calls `enter(node, state)` for each object, in preorder, with what the call for its parent returned. Then calls
  /// `pass(target, is_exit)` for each of its references. The exits of a subtree thus come in one run.
  template <typename Enter, typename Pass>
  [[gnu::always_inline]] void walk(NodeId head, uint32_t state, Enter&& enter, Pass&& pass) {
    const NodeId* const targets = graph_.targets.data();
    const NodeId stretch_size = clusters_.stretch_size();
    Step* const bottom = stack_.data();
    Step* top = bottom;
    for (Step step{head, state};; step = *--top) {
      const uint32_t inner = enter(step.node, step.state);
      for (EdgeId edge = graph_.first_edge[step.node], end = graph_.first_edge[step.node + 1]; edge < end; ++edge) {
        // Without a branch, which could not be predicted, and without reading the bit of a distant node.
        const NodeId target = targets[edge];
        const bool is_exit = clusters_.heads().contains((target ^ head) < stretch_size ? target : head);
        *top = {target, inner};
        top += is_exit ? 0 : 1;
        pass(target, is_exit);
      }
      if (top == bottom) return;
    }
  }

 private:
  struct Step {
    NodeId node;
    uint32_t state;
  };

  const HeapGraph& graph_;
  const Clusters& clusters_;
  std::vector<Step> stack_;
};

}  // namespace heaproot
