#include "heapgraph/lost_roots.h"

#include "heapgraph/marking.h"

namespace heaproot {

Bytes add_lost_root(HeapGraph& graph) {
  Bitset reached = live_nodes(graph);
  Bitset referred(graph.node_count());
  for (const NodeId target : graph.targets) referred.set(target);

  Root root{RootKind::Other, RootTier::Conservative, "", std::string(kLostRootName)};
  std::vector<NodeId> waiting;
  Bytes unknown = 0;
  // First what nothing refers to, so that owners stay above what they own. Cycles are left.
  for (const bool in_cycle : {false, true}) {
    for (NodeId node = 0; node < graph.node_count(); ++node) {
      if (reached.test(node) || referred.test(node) != in_cycle) continue;
      root.targets.push_back(node);
      reached.set(node);
      for (waiting = {node}; !waiting.empty();) {
        const NodeId holder = waiting.back();
        waiting.pop_back();
        ++root.unknown_objects;
        unknown += graph.sizes[holder];
        for (const NodeId target : graph.references(holder)) {
          if (reached.test(target)) continue;
          reached.set(target);
          waiting.push_back(target);
        }
      }
    }
  }
  if (!root.targets.empty()) graph.roots.push_back(std::move(root));
  return unknown;
}

}  // namespace heaproot
