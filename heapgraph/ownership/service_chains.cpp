#include "heapgraph/ownership/service_chains.h"

#include <algorithm>
#include <queue>

#include "heapgraph/ownership/field_graph.h"

namespace heaproot {
namespace {

using Node = FieldGraph::Node;

/// More than any chain has steps, so that a precise root always wins over a stack.
constexpr uint64_t kLaterTierCost = 1'000'000;
/// A chain that may be gone in the next heap is taken only where a lasting one is far longer.
constexpr uint64_t kPassingStepCost = 30;
/// A chain that starts in the application's own static is the one that its developer would look for.
constexpr uint64_t kOthersRootCost = 5;

uint64_t chain_cost_of(const OwnershipTree& tree, OwnerPathId path) {
  const OwnerStep& step = tree.step_of(path);
  uint64_t cost = 1 + (step.is_passing() || step.is_borrowed ? kPassingStepCost : 0);
  if (step.kind == StepKind::Root)
    cost += kLaterTierCost * static_cast<uint64_t>(step.tier) + (step.in_application ? 0 : kOthersRootCost);
  return cost;
}

/// For each node, the one before it on its cheapest way from the top, or kNoNode.
std::vector<Node> cheapest_ways(const OwnershipTree& tree, const FieldGraph& graph) {
  std::vector<Node> previous(graph.size(), kNoNode);
  using Candidate = std::tuple<uint64_t, Node, Node>;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;
  for (candidates.emplace(0, FieldGraph::kTop, FieldGraph::kTop); !candidates.empty();) {
    const auto [cost, node, from] = candidates.top();
    candidates.pop();
    if (previous[node] != kNoNode) continue;
    previous[node] = from;
    for (const Node target : graph.targets(node)) {
      if (previous[target] == kNoNode)
        candidates.emplace(cost + (graph.is_step(target) ? chain_cost_of(tree, target) : 0), target, node);
    }
  }
  return previous;
}

}  // namespace

void find_service_chains(OwnershipTree& tree) {
  std::vector<OwnerPathId> services = tree.paths[kTopPath].children;
  std::erase_if(services, [&](OwnerPathId path) { return !tree.step_of(path).is_service(); });
  // The last heap's chain, or for a service that is gone by then, the first one's.
  for (const size_t end : {1, 0}) {
    const auto is_there = [&](OwnerPathId path) {
      return std::ranges::any_of(tree.paths[path].types, [&](const TypeShare& share) { return share.count[end] > 0; });
    };
    if (std::ranges::none_of(services, is_there)) continue;
    const FieldGraph graph(tree, end);
    const std::vector<Node> previous = cheapest_ways(tree, graph);
    std::erase_if(services, [&](OwnerPathId service) {
      OwnerStep& step = tree.steps[tree.paths[service].step];
      Node node = graph.objects_node(service, step.holder);
      if (previous[node] == kNoNode) return false;
      std::vector<StepId>& chain = tree.chains_to_services[service];
      for (; node != FieldGraph::kTop; node = previous[node]) {
        if (graph.is_step(node)) chain.push_back(tree.paths[node].step);
      }
      std::ranges::reverse(chain);
      step.root_kind = tree.steps[chain.front()].root_kind;
      step.tier = tree.steps[chain.front()].tier;
      return true;
    });
  }
}

}  // namespace heaproot
