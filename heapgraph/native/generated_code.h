// Counts the code that a process has generated, or loaded more than once, by what made it.
#pragma once

#include "dumpreader/clr/managed_heap.h"
#include "heapgraph/heap_graph.h"

namespace heaproot {

/// Each the most numerous first.
std::vector<NamedCount> count_generated_assemblies(ManagedHeap& heap);
/// `instances` are the live ones of each of `types`.
std::vector<NamedCount> count_generated_methods(std::span<const TypeInfo> types, std::span<const uint64_t> instances);

}  // namespace heaproot
