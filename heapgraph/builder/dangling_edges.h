// References that lead to no object. Garbage may rightly have them, and a live object only in a damaged dump.
#pragma once

#include "base/work.h"
#include "heapgraph/heap_graph.h"

namespace heaproot {

/// Removes the edges to kNoNode, and returns the holder of each.
std::vector<NodeId> remove_dangling_edges(HeapGraph& graph);

/// For a sound heap that is being swept: a word that leads to one of `holders` is stale, so it stops being a root.
/// The sweeping thread itself has such words. O(nodes + edges) for each word that is dropped.
void drop_stale_words(HeapGraph& graph, std::span<const NodeId> holders, const Work& work);

}  // namespace heaproot
