#include "heapgraph/ownership/outermost.h"

#include <algorithm>
#include <tuple>

namespace heaproot {
namespace {

/// Searches from each candidate in turn, and returns those that no earlier search had reached.
std::vector<NodeId> starts_of_searches(const HeapGraph& graph, const std::vector<NodeId>& candidates,
                                       const std::function<bool(NodeId)>& is_free) {
  std::vector<NodeId> starts;
  Bitset seen(graph.node_count());
  for (const NodeId candidate : candidates) {
    if (!seen.insert(candidate)) continue;
    starts.push_back(candidate);
    for (std::vector<NodeId> pending = {candidate}; !pending.empty();) {
      const NodeId node = pending.back();
      pending.pop_back();
      for (const NodeId target : graph.references(node)) {
        if (seen.insert(target) && is_free(target)) pending.push_back(target);
      }
    }
  }
  return starts;
}

}  // namespace

std::vector<NodeId> outermost(const HeapGraph& graph, std::vector<NodeId> candidates,
                              const std::function<bool(NodeId)>& is_free) {
  std::erase_if(candidates, [&](NodeId node) { return !is_free(node); });
  if (candidates.empty()) return candidates;
  // Among objects that reach each other the first one wins: the application's, and of the rarest type.
  std::vector<uint32_t> instances(graph.types.size());
  for (NodeId node = 0; node < graph.node_count(); ++node) ++instances[graph.node_types[node]];
  std::ranges::sort(candidates, {}, [&](NodeId node) {
    const TypeInfo& type = graph.type_of(node);
    return std::tuple(!type.in_application || type.is_array, instances[graph.node_types[node]], graph.node_types[node],
                      node);
  });
  // No start is reached by an earlier one, so searching again from the last drops exactly those that any other reaches.
  std::vector<NodeId> starts = starts_of_searches(graph, candidates, is_free);
  std::ranges::reverse(starts);
  starts = starts_of_searches(graph, starts, is_free);
  std::ranges::sort(starts);
  return starts;
}

}  // namespace heaproot
