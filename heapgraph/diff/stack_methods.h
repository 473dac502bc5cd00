// Names the method whose local holds a growth root. An owner path leaves that out, because it must be the same in every
// heap of a series, and an older snapshot has no methods.
#pragma once

#include <span>

#include "heapgraph/diff/growth_diff.h"

namespace heaproot {

void name_stack_methods(const OwnershipTree& tree, const AssignedHeap& last, std::span<GrowthRoot> roots);

}  // namespace heaproot
