// A large graph to a small one that adds up to the same.
//
// Some objects are kept. Each of the others is folded into one node with all that are like it: of the same type, on the
// same owner path, referred to by the same owners, and beneath the same kept dominator. Every reference survives,
// between the nodes that stand for its ends. So totals by type stay exact, a kept object dominates exactly what it did,
// and a diff finds the same paths.
#pragma once

#include "base/work.h"
#include "heapgraph/heap_graph.h"

namespace heaproot {

/// Keeps about `objects` live objects, each with a path to a root. `graph` must not be a sample. Deterministic.
/// O(nodes + edges), with 40 bytes an object while it runs.
HeapGraph sample_graph(const HeapGraph& graph, uint64_t objects, const Work& work);

}  // namespace heaproot
