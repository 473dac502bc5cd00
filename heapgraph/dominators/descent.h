// Passes a state down the dominator tree, as from a group to the groups beneath it: first through the trunk, and then
// through each stretch.
#pragma once

#include "heapgraph/dominators/trunk.h"

namespace heaproot {
namespace descent {

/// One more than a state, so that zero means "not known yet".
using Known = uint32_t;

template <typename Describe, typename Derive>
BulkArray<Known> through_trunk(const Trunk& trunk, Describe& describe, Derive& derive) {
  BulkArray<std::invoke_result_t<Describe, NodeId>> descriptions(trunk.size());
  trunk.for_each_member([&](NodeId node, Trunk::Rank rank) { descriptions[rank] = describe(node); });
  const std::span<const Trunk::Rank> parents = trunk.parents();
  BulkArray<Known> states(trunk.size());
  states.back() = 1;
  trunk.work.for_ranges(states.size() - 1, [&](size_t first, size_t end, unsigned worker) {
    constexpr size_t kAhead = 16;
    std::vector<Trunk::Rank> climbed;
    for (size_t start = first; start < end; ++start) {
      if (start + kAhead < end) prefetch(&states[parents[start + kAhead]]);
      Known above = 0;
      for (auto rank = static_cast<Trunk::Rank>(start);
           (above = std::atomic_ref(states[rank]).load(std::memory_order_relaxed)) == 0; rank = parents[rank])
        climbed.push_back(rank);
      for (; !climbed.empty(); climbed.pop_back()) {
        above = derive(worker, above - 1, [&] { return descriptions[climbed.back()]; }) + 1;
        std::atomic_ref(states[climbed.back()]).store(above, std::memory_order_relaxed);
      }
    }
  });
  return states;
}

template <typename Derive, typename Visit>
[[gnu::flatten]] void through_stretch(const Trunk& trunk, NodeId first, NodeId end, std::span<const Known> of_trunk,
                                      Derive derive, Visit visit) {
  const DominatorTree& tree = trunk.tree;
  std::vector<Known> states(end - first);
  std::vector<Known> above_branch(end - first);
  trunk.for_each_member(first, end, [&](NodeId node, Trunk::Rank rank) { states[node - first] = of_trunk[rank]; });
  for (const auto& [node, parent] : trunk.branches(first, end)) above_branch[node - first] = of_trunk[parent];
  const auto known_above = [&](NodeId node) {
    return above_branch[node - first] != 0 ? above_branch[node - first] : states[tree.parent(node) - first];
  };
  std::vector<NodeId> climbed;
  for (NodeId start = first; start < end; ++start) {
    if (!tree.is_live(start)) continue;
    Known above = 0;
    for (NodeId node = start; (above = known_above(node)) == 0;) climbed.push_back(node = tree.parent(node));
    for (; !climbed.empty(); climbed.pop_back())
      above = states[climbed.back() - first] = derive(climbed.back(), above - 1) + 1;
    Known& own = states[start - first];
    if (own == 0) own = derive(start, above - 1) + 1;
    visit(start, above - 1, own - 1);
  }
}

}  // namespace descent

/// Gives each live node the state `derive(worker, its parent's state, get)`, where the top has 0 and `get()` returns
/// `describe(node)`. It calls `visit(worker, node, its parent's state, its state)` once for each but the top.
/// Only `describe` and `visit` come in address order. Several threads may derive one state more than once.
template <typename Describe, typename Derive, typename Visit>
void descend(const Trunk& trunk, Describe describe, Derive derive, Visit visit) {
  const BulkArray<descent::Known> of_trunk = descent::through_trunk(trunk, describe, derive);
  trunk.for_each_stretch([&](NodeId first, NodeId end, unsigned worker) {
    descent::through_stretch(
        trunk, first, end, of_trunk,
        [&](NodeId node, uint32_t above) { return derive(worker, above, [&] { return describe(node); }); },
        [&](NodeId node, uint32_t above, uint32_t state) { visit(worker, node, above, state); });
  });
}

/// The live nodes, each after its parent, starting with the top.
inline BulkArray<NodeId> parents_first(const DominatorTree& tree) {
  auto nodes = BulkArray<NodeId>::with_capacity(size_t{tree.top()} + 1);
  nodes.push_back(tree.top());
  const auto add = [&](unsigned, uint32_t, const auto& node) {
    nodes.push_back(node());
    return 0U;
  };
  descend(Trunk(tree, {}), [](NodeId node) { return node; }, add, [](unsigned, NodeId, uint32_t, uint32_t) {});
  return nodes;
}

}  // namespace heaproot
