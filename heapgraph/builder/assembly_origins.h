// Gathers the evidence of whose code each loaded assembly is, from the target and from the files beside the assemblies.
#pragma once

#include <vector>

#include "dumpreader/clr/managed_heap.h"
#include "heapgraph/heap_graph.h"

namespace heaproot {

/// Sorted by name. Reads the metadata of every assembly outside the shared framework.
std::vector<AssemblyOrigin> read_assembly_origins(ManagedHeap& heap);

}  // namespace heaproot
