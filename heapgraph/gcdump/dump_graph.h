// From the nodes of a .gcdump to objects: in address order, with size buckets merged and a sample multiplied up.
#pragma once

#include "heapgraph/gcdump/heap_dump.h"
#include "heapgraph/heap_input.h"

namespace heaproot::gcdump {

/// The row of the totals for nodes that are no objects. dotnet-gcdump counts them, so with it the two agree.
inline constexpr std::string_view kMarkerRow = "[root markers]";

/// O(nodes).
HeapTotals totals_of(const HeapDump& dump);

/// By the names and the folders of the modules. O(types).
std::vector<AssemblyOrigin> assemblies_of(const HeapDump& dump);

/// O(nodes log nodes + edges).
HeapGraph graph_of(const HeapDump& dump, const Work& work);

}  // namespace heaproot::gcdump
