// Gathers every kind of root into the graph's groups and tiers.
#pragma once

#include "dumpreader/clr/handles.h"
#include "dumpreader/clr/managed_heap.h"
#include "dumpreader/clr/object_index.h"
#include "dumpreader/clr/statics.h"
#include "dumpreader/stacks/stack_reader.h"
#include "heapgraph/heap_graph.h"

namespace heaproot {

/// Needs the graph's nodes and edges. Roots that could not be read add a warning.
void add_roots(ManagedHeap& heap, const Statics& statics, const Found<Handle>& handles, const StackReader& stacks,
               const ObjectIndex& index, HeapGraph& graph, Warnings& warnings);

}  // namespace heaproot
