#include "heapgraph/builder/dangling_edges.h"

#include <utility>

#include "heapgraph/marking.h"

namespace heaproot {

std::vector<NodeId> remove_dangling_edges(HeapGraph& graph) {
  std::vector<NodeId> holders;
  const EdgeStarts old = std::exchange(graph.first_edge, EdgeStarts(graph.node_count(), PageUse::InOrder));
  EdgeId kept = 0;
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    graph.first_edge.set(node, kept);
    for (EdgeId edge = old[node]; edge < old[node + 1]; ++edge) {
      if (graph.targets[edge] == kNoNode) {
        holders.push_back(node);
        continue;
      }
      graph.targets[kept] = graph.targets[edge];
      graph.labels.set(kept++, graph.labels[edge]);
    }
  }
  graph.first_edge.set(graph.node_count(), kept);
  graph.targets.shrink(kept);
  graph.labels.shrink(kept);
  return holders;
}

void drop_stale_words(HeapGraph& graph, std::span<const NodeId> holders, const Work& work) {
  Bitset live(graph.node_count());
  mark_from(graph, targets_of_roots(graph, [](const Root& root) { return root.tier != RootTier::Conservative; }), live,
            work);
  Bitset dead(graph.node_count());
  for (const NodeId holder : holders) dead.set(holder);
  const auto is_stale = [&](NodeId start) {
    if (live.test(start)) return false;
    std::vector<NodeId> reached = {start};
    live.set(start);
    for (size_t next = 0; next < reached.size(); ++next) {
      if (dead.test(reached[next])) {
        for (const NodeId node : reached) live.clear(node);
        dead.set(start);
        return true;
      }
      for (const NodeId target : graph.references(reached[next])) {
        if (!live.test(target)) live.set(reached.emplace_back(target));
      }
    }
    return false;
  };
  for (Root& root : graph.roots) {
    if (root.kind == RootKind::Stack) std::erase_if(root.targets, is_stale);
  }
  std::erase_if(graph.roots, [](const Root& root) { return root.targets.empty(); });
}

}  // namespace heaproot
