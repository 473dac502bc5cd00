// The types in the metadata of a process's assemblies.
#pragma once

#include "dumpreader/clr/managed_heap.h"
#include "heapgraph/heap_input.h"

namespace heaproot {

/// O(types defined). Adds no warning about assemblies that lack metadata.
DefinedTypes read_defined_types(ManagedHeap& heap);

}  // namespace heaproot
