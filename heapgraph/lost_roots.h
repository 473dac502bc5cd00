// Where roots or references were lost, what no root reaches may be alive all the same. It must not pass for garbage.
#pragma once

#include "heapgraph/heap_graph.h"

namespace heaproot {

inline constexpr std::string_view kLostRootName = "unknown (roots or references were lost)";

/// Adds one conservative root that reaches every object that the others do not. Returns their bytes.
/// O(nodes + edges).
Bytes add_lost_root(HeapGraph& graph);

}  // namespace heaproot
