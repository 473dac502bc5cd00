// What the roots reach, in O(nodes + edges).
#pragma once

#include "base/work.h"
#include "heapgraph/heap_graph.h"

namespace heaproot {

Bitset live_nodes(const HeapGraph& graph, const Work& work = {});

/// Adds to `marked` what `starts` reach without passing an object that is marked already.
void mark_from(const HeapGraph& graph, std::vector<NodeId> starts, Bitset& marked, const Work& work);

/// What would become garbage if nothing referred to `removed` any more, those included. As in the dominator tree, a
/// root keeps nothing that one of an earlier tier reaches.
Bitset freed_without(const HeapGraph& graph, const Bitset& removed, const Work& work);

/// The targets of the roots for which `chosen` holds.
std::vector<NodeId> targets_of_roots(const HeapGraph& graph, const std::function<bool(const Root&)>& chosen);

}  // namespace heaproot
