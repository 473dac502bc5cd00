// What the live objects of each type take and retain.
#pragma once

#include "heapgraph/dominators/dominator_tree.h"
#include "heapgraph/type_totals.h"

namespace heaproot {

/// An instance beneath another of its type adds nothing to what the type retains. O(nodes log nodes) at worst.
std::vector<TypeTotal> live_type_totals(const HeapGraph& graph, const DominatorTree& tree, const Work& work = {});

}  // namespace heaproot
