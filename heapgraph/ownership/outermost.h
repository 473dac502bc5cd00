// A stack holds a service in one word, and by chance its list or that list's array in others. Which words are there
// differs from dump to dump, so only those that no other word reaches may own anything.
#pragma once

#include <functional>
#include <vector>

#include "heapgraph/heap_graph.h"

namespace heaproot {

/// The fewest of `candidates` that reach all that they reach together, sorted. Only `is_free` objects are entered.
/// O(what they reach).
std::vector<NodeId> outermost(const HeapGraph& graph, std::vector<NodeId> candidates,
                              const std::function<bool(NodeId)>& is_free);

}  // namespace heaproot
