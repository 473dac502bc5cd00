// The objects of a heap, sorted into one set for each type.
#pragma once

#include <vector>

#include "heapgraph/heap_graph.h"
#include "heapgraph/object_set.h"

namespace heaproot {

/// At most, beyond a little for each set.
inline constexpr Bytes kInstanceSetBytesPerObject = 2;

/// By TypeId, garbage included. One pass over the objects.
std::vector<ObjectSet> instances_by_type(const HeapGraph& graph);

}  // namespace heaproot
