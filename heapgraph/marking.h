// What the roots reach, in O(nodes + edges).
#pragma once

#include "base/work.h"
#include "heapgraph/heap_graph.h"

namespace heaproot {

Bitset live_nodes(const HeapGraph& graph, const Work& work = {});

/// Adds to `marked` what `starts` reach without passing an object that is marked already.
void mark_from(const HeapGraph& graph, std::vector<NodeId> starts, Bitset& marked, const Work& work);

/// The targets of the roots for which `chosen` holds.
std::vector<NodeId> targets_of_roots(const HeapGraph& graph, const std::function<bool(const Root&)>& chosen);

}  // namespace heaproot
