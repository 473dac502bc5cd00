// Objects that grow may be held by more than one field. This finds the other holders, and joins into one finding the
// fields that only index the same objects.
#pragma once

#include "heapgraph/diff/blame.h"

namespace heaproot {

/// Fills in `blame.owners`, and changes `blame.blamed` where two fields turn out to be one leak.
void find_shared_owners(const OwnershipTree& tree, Blame& blame);

}  // namespace heaproot
