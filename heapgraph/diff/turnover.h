// A full cache replaces its entries with others of about the same size, so its total moves a little by chance. That is
// turnover, and no growth.
#pragma once

#include "heapgraph/diff/blame.h"
#include "heapgraph/diff/growth_diff.h"

namespace heaproot {

/// `members` are the owner paths for which the root's field is blamed.
bool is_turnover(const OwnershipTree& tree, const Blame& blame, std::span<const OwnerPathId> members,
                 const GrowthRoot& root);

}  // namespace heaproot
