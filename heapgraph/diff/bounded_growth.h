// Growth that can be shown to have a bound: a full cache that turns over, and a buffer of fixed capacity that is still
// filling. Both need evidence. Without it, growth is reported as growth.
#pragma once

#include "heapgraph/diff/blame.h"
#include "heapgraph/diff/growth_diff.h"

namespace heaproot {

/// A full cache replaces its entries with others, so its total moves a little by chance. The evidence is that it has
/// as many entries as before, that the largest is no larger, and that the total did not rise in every round.
/// `members` are the owner paths for which the root's field is blamed.
bool is_turnover(const OwnershipTree& tree, const Blame& blame, std::span<const OwnerPathId> members,
                 const GrowthRoot& root);

/// If all that grew is the number of filled slots of an array in a readonly field, which thus cannot be replaced by a
/// larger one: how many slots it has, and what it will hold when they are full.
std::optional<FixedCapacity> fixed_capacity_of(const OwnershipTree& tree, const Blame& blame, OwnerPathId accumulation,
                                               const GrowthRoot& root);

/// See `GrowthRoot::fills_native_cache`.
bool is_filling_native_cache(const OwnershipTree& tree, std::span<const OwnerPathId> members, const GrowthRoot& root);

}  // namespace heaproot
