// A search of a graph that keeps to address order where it can.
//
// Following references one by one costs a cache miss for each object, since a service allocates the entries of one
// collection all over the heap. So when many objects are waiting, they are taken in the order in which they lie, a
// stretch to each thread, and what they refer to in the same stretch is taken at once. The rest waits for the next
// pass.
#pragma once

#include <vector>

#include "base/work.h"
#include "heapgraph/heap_graph.h"

namespace heaproot {

/// So many neighbouring nodes and their edges fit in a core's own cache.
inline constexpr NodeId kNodesPerStretch = 1 << 15;

class Sweep {
 public:
  /// Takes the nodes that are to be visited.
  class Pending {
   public:
    [[gnu::always_inline]] void add(NodeId node) {
      if (node - first_ < count_) {
        near_.push_back(node);
      } else {
        far_->insert_shared(node);
      }
    }

   private:
    friend class Sweep;

    NodeId first_ = 0;
    NodeId count_ = kNoNode;
    std::vector<NodeId> near_;
    Bitset* far_ = nullptr;
  };

  Sweep(const HeapGraph& graph, unsigned threads) : graph_(graph), work_{threads} {}

  /// Calls `visit(node, pending)` for each of `nodes`, and after that for each node that it adds to `pending`. The
  /// calls come in any order, from several threads.
  template <typename Visit>
  void run(std::vector<NodeId> nodes, Visit visit) {
    // A pass reads a bit for every node, so it pays only if it finds enough of them waiting.
    const size_t many = graph_.node_count() / 1024 + 64;
    for (Pending next; !nodes.empty(); next.near_.clear()) {
      if (nodes.size() < many) {
        visit_all(nodes, next, visit);
        std::swap(nodes, next.near_);
        continue;
      }
      if (waiting_.words().empty()) waiting_ = Bitset(graph_.node_count());
      for (const NodeId node : std::exchange(nodes, {})) waiting_.set(node);
      while (waiting_.count() >= many) pass(visit);
      take_waiting(0, graph_.node_count(), nodes);
    }
  }

 private:
  template <typename Visit>
  void pass(Visit& visit) {
    work_.for_each("", graph_.node_count() / kNodesPerStretch + 1, [&](size_t stretch, unsigned) {
      Pending pending;
      pending.first_ = static_cast<NodeId>(stretch * kNodesPerStretch);
      pending.count_ = kNodesPerStretch;
      pending.far_ = &waiting_;
      take_waiting(pending.first_, std::min(pending.first_ + kNodesPerStretch, graph_.node_count()), pending.near_);
      visit_all(pending.near_, pending, visit);
    });
  }

  void take_waiting(NodeId first, NodeId end, std::vector<NodeId>& nodes) {
    for (NodeId start = first; start < end; start += 64) {
      const std::atomic_ref word(waiting_.words()[start / 64]);
      if (word.load(std::memory_order_relaxed) != 0)
        for_each_bit(word.exchange(0), start, [&](NodeId node) { nodes.push_back(node); });
    }
  }

  /// `nodes` may grow meanwhile.
  template <typename Visit>
  [[gnu::flatten]] void visit_all(const std::vector<NodeId>& nodes, Pending& pending, Visit& visit) const {
    constexpr size_t kAhead = 16;
    for (size_t index = 0; index < nodes.size(); ++index) {
      if (index + kAhead < nodes.size()) {
        graph_.first_edge.prefetch(nodes[index + kAhead]);
        prefetch(graph_.targets.data() + graph_.first_edge[nodes[index + kAhead / 2]]);
      }
      visit(nodes[index], pending);
    }
  }

  const HeapGraph& graph_;
  Work work_;
  Bitset waiting_;
};

}  // namespace heaproot
