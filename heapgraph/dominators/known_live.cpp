#include "heapgraph/dominators/known_live.h"

#include <algorithm>

#include "heapgraph/lost_roots.h"

namespace heaproot {

KnownLive known_live(const HeapGraph& graph, const DominatorTree& tree) {
  const auto lost = std::ranges::find(graph.roots, kLostRootName, &Root::name);
  if (lost == graph.roots.end()) return {tree.live_objects(), tree.live_bytes()};
  const Bytes unknown = tree.retained_size(tree.node_of_root(lost - graph.roots.begin()));
  return {tree.live_objects() - std::min(tree.live_objects(), lost->unknown_objects), tree.live_bytes() - unknown,
          unknown};
}

}  // namespace heaproot
