// For each blamed field: which container holds its growth, and whether the catalogue knows that container. Growth in a
// library's fields passes to the application's field that owns it, so that one leak is one finding.
#pragma once

#include "heapgraph/diff/blame.h"

namespace heaproot {

/// Fills in `blame.holders`, and changes `blame.blamed`.
/// `rules` are the user's, and come before the catalogue's.
void find_holders(const OwnershipTree& tree, std::span<const KnownHolder> rules, Blame& blame);

}  // namespace heaproot
