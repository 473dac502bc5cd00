#include "heapgraph/root_paths.h"

#include <algorithm>
#include <tuple>

namespace heaproot {
namespace {

/// A breadth-first search against the direction of the references.
struct Routes {
  /// For each node that reaches the object, the next node on a shortest path.
  BulkArray<NodeId> next;
  /// The order in which nodes were found, from 1; 0 for those that do not reach the object.
  BulkArray<uint32_t> nearness;

  Routes(const HeapGraph& graph, const ReferrersOf& referrers, NodeId object)
      : next(graph.node_count(), PageUse::Sparse), nearness(graph.node_count(), PageUse::Sparse) {
    std::vector<NodeId> queue = {object};
    nearness[object] = 1;
    for (size_t done = 0; done < queue.size(); ++done) {
      const NodeId node = queue[done];
      for (const NodeId referrer : referrers(node)) {
        if (nearness[referrer] != 0) continue;
        queue.push_back(referrer);
        nearness[referrer] = static_cast<uint32_t>(queue.size());
        next[referrer] = node;
      }
    }
  }
};

}  // namespace

GroupIndex index_referrers(const HeapGraph& graph) {
  return {graph.node_count(), graph.targets.size(), [&](auto add) {
            for (NodeId node = 0; node < graph.node_count(); ++node) {
              for (const NodeId target : graph.references(node)) add(target, node);
            }
          }};
}

RootPaths find_root_paths(const HeapGraph& graph, const ReferrersOf& referrers, NodeId object, size_t limit) {
  const Routes routes(graph, referrers, object);
  std::vector<std::tuple<RootTier, uint32_t, size_t, NodeId>> starts;
  for (size_t index = 0; index < graph.roots.size(); ++index) {
    const Root& root = graph.roots[index];
    const bool explained = !starts.empty() && std::get<RootTier>(starts.front()) == RootTier::Precise;
    if (root.kind == RootKind::Other && explained) continue;
    // Subtracting one makes "does not reach it" the farthest.
    const auto nearest =
        std::ranges::min_element(root.targets, {}, [&](NodeId node) { return routes.nearness[node] - 1; });
    if (nearest != root.targets.end() && routes.nearness[*nearest] != 0) {
      starts.emplace_back(root.tier, routes.nearness[*nearest], index, *nearest);
    }
  }
  std::ranges::sort(starts);

  RootPaths found{.root_count = starts.size()};
  for (const auto& [tier, nearness, root, first] : std::span(starts).first(std::min(limit, starts.size()))) {
    RootPath path{root, {first}};
    while (path.nodes.back() != object) path.nodes.push_back(routes.next[path.nodes.back()]);
    found.paths.push_back(std::move(path));
  }
  return found;
}

std::optional<EdgeId> find_edge(const HeapGraph& graph, NodeId from, NodeId to) {
  const std::span<const NodeId> references = graph.references(from);
  const auto found = std::ranges::find(references, to);
  if (found == references.end()) return std::nullopt;
  return graph.first_edge[from] + static_cast<EdgeId>(found - references.begin());
}

}  // namespace heaproot
