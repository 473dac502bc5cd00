// Proves growth roots: which fields must be cleared to free each, and how much that frees. The fields are found on the
// graph of fields, which may be wrong about single objects, and confirmed by marking the last heap without them.
#pragma once

#include "heapgraph/diff/blame.h"
#include "heapgraph/diff/growth_diff.h"

namespace heaproot {

/// Fills in `cut` of each root, and drops the owners that turn out to hold none of its growth.
void add_cuts(const OwnershipTree& tree, const Blame& blame, const AssignedHeap& last, std::span<GrowthRoot> roots);

}  // namespace heaproot
