// What the live objects of each type take and retain.
#pragma once

#include "heapgraph/dominators/dominator_tree.h"
#include "heapgraph/type_totals.h"

namespace heaproot {

/// O(nodes), with 8 bytes an object while it runs.
std::vector<TypeTotal> live_type_totals(const HeapGraph& graph, const DominatorTree& tree);

}  // namespace heaproot
