#include "heapgraph/marking.h"

#include "heapgraph/sweep.h"

namespace heaproot {

Bitset live_nodes(const HeapGraph& graph, const Work& work) {
  Bitset live(graph.node_count());
  mark_from(graph, targets_of_roots(graph, [](const Root&) { return true; }), live, work);
  return live;
}

void mark_from(const HeapGraph& graph, std::vector<NodeId> starts, Bitset& marked, const Work& work) {
  std::erase_if(starts, [&](NodeId node) { return !marked.insert(node); });
  Sweep(graph, work.threads).run(std::move(starts), [&](NodeId node, Sweep::Pending& pending) {
    for (const NodeId target : graph.references(node)) {
      if (marked.insert_shared(target)) pending.add(target);
    }
  });
}

std::vector<NodeId> targets_of_roots(const HeapGraph& graph, const std::function<bool(const Root&)>& chosen) {
  std::vector<NodeId> targets;
  for (const Root& root : graph.roots) {
    if (chosen(root)) targets.insert(targets.end(), root.targets.begin(), root.targets.end());
  }
  return targets;
}

}  // namespace heaproot
