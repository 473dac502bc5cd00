#include "sampler/selection.h"

#include <algorithm>
#include <unordered_set>

#include "heapgraph/dominators/descent.h"

namespace heaproot {
namespace {

/// An object deeper than this below anything kept is passed over: in a long chain its path would take the budget.
constexpr size_t kLongestNewPath = 64;
/// A structure of up to this many objects is kept whole or not at all. Larger ones would make the sample uneven.
constexpr uint64_t kLargestWholeStructure = 256;

class Selector {
 public:
  Selector(const HeapGraph& graph, const DominatorTree& tree)
      : graph_(graph),
        tree_(tree),
        kept_(graph.node_count()),
        referrers_(graph.node_count()),
        nearest_first_(BulkArray<NodeId>::with_capacity(graph.node_count())) {
    find_shortest_paths();
  }

  void keep_largest(uint64_t limit) {
    const Bytes smallest = tree_.live_bytes() / std::max<uint64_t>(limit / 2, 1);
    for (const NodeId node : nearest_first_) {
      if (tree_.retained_size(node) >= smallest) keep(node, limit);
    }
  }

  void keep_examples(std::span<const OwnerPathId> owners, uint64_t limit) {
    std::unordered_set<uint64_t> seen;
    std::vector<OwnerPathId> last_owner(graph_.types.size(), kTopPath);
    for (const NodeId node : nearest_first_) {
      const TypeId type = graph_.node_types[node];
      if (std::exchange(last_owner[type], owners[node]) == owners[node]) continue;
      if (seen.insert(uint64_t{owners[node]} << 32 | type).second) keep(node, limit);
    }
  }

  /// Keeping part of a small structure would leave as many folded nodes as it saves objects.
  void keep_structures(uint64_t limit) {
    BulkArray<uint32_t> members(size_t{tree_.top()} + 1);
    const BulkArray<NodeId> order = parents_first(tree_);
    for (size_t time = order.size() - 1; time > 0; --time) {
      const NodeId node = order[time];
      members[tree_.parent(node)] += ++members[node];
    }
    const uint64_t largest = std::min(kLargestWholeStructure, limit / 16 + 1);
    const double share = static_cast<double>(limit - count_) / static_cast<double>(tree_.live_objects());
    double credit = 0;
    for (const NodeId node : order) {
      if (!tree_.is_object(node) || members[node] > largest) continue;
      const NodeId parent = tree_.parent(node);
      if (tree_.is_object(parent) && members[parent] <= largest) {
        if (kept_.test(parent)) keep(node, limit);
        continue;
      }
      credit += share * members[node];
      if (credit >= members[node] && !kept_.test(node) && keep(node, limit)) credit -= members[node];
    }
  }

  void keep_nearest(uint64_t limit) {
    for (size_t index = 0; index < nearest_first_.size() && count_ < limit; ++index) keep(nearest_first_[index], limit);
  }

  ObjectSet kept() const { return ObjectSet(kept_); }

 private:
  /// Tier by tier, so that a path starts at the kind of root that owns the object.
  void find_shortest_paths() {
    Bitset seen(graph_.node_count());
    const auto reach = [&](std::span<const NodeId> targets, NodeId from) {
      for (const NodeId target : targets) {
        if (!seen.insert(target)) continue;
        referrers_[target] = from;
        nearest_first_.push_back(target);
      }
    };
    size_t done = 0;
    for (size_t index = 0; index < graph_.roots.size(); ++index) {
      reach(graph_.roots[index].targets, kNoNode);
      if (index + 1 < graph_.roots.size() && graph_.roots[index + 1].tier == graph_.roots[index].tier) continue;
      for (; done < nearest_first_.size(); ++done) reach(graph_.references(nearest_first_[done]), nearest_first_[done]);
    }
  }

  /// Keeps `node` and its path from a root, unless that would make more than `limit` kept objects.
  bool keep(NodeId node, uint64_t limit) {
    size_t missing = 0;
    for (NodeId step = node; step != kNoNode && !kept_.test(step); step = referrers_[step]) {
      ++missing;
      if (missing > kLongestNewPath || count_ + missing > limit) return false;
    }
    for (NodeId step = node; step != kNoNode && kept_.insert(step);) step = referrers_[step];
    count_ += missing;
    return true;
  }

  const HeapGraph& graph_;
  const DominatorTree& tree_;
  /// Flat while objects are being chosen, because it is tested and set in random order.
  Bitset kept_;
  uint64_t count_ = 0;
  BulkArray<NodeId> referrers_;
  BulkArray<NodeId> nearest_first_;
};

}  // namespace

ObjectSet select_objects(const HeapGraph& graph, const DominatorTree& tree, std::span<const OwnerPathId> owners,
                         uint64_t budget) {
  Selector selector(graph, tree);
  selector.keep_largest(budget / 4);
  selector.keep_examples(owners, budget / 2);
  selector.keep_structures(budget);
  selector.keep_nearest(budget);
  return selector.kept();
}

}  // namespace heaproot
