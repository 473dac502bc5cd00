// Dependent handles as edges from key to value, named after the ConditionalWeakTable that made them.
#pragma once

#include <vector>

#include "dumpreader/clr/handles.h"
#include "dumpreader/clr/managed_heap.h"
#include "dumpreader/clr/object_index.h"
#include "heapgraph/heap_graph.h"

namespace heaproot {

struct DependentEdge {
  NodeId key = 0;
  Address value = 0;
  Address handle = 0;
  /// Set when the edge is added to the graph.
  EdgeId edge = 0;
};

/// Sorted by key.
std::vector<DependentEdge> dependent_edges(const std::vector<Handle>& handles, const ObjectIndex& index);

/// Needs the graph's roots.
void label_dependent_edges(ManagedHeap& heap, const std::vector<DependentEdge>& dependents, HeapGraph& graph);

}  // namespace heaproot
