// A leak whose owner is replaced in mid-series, as when a second test host follows the first, may hold as much in the
// last heap as in the first. Blame goes by those two, so this looks at the heaps between.
#pragma once

#include "heapgraph/diff/blame.h"

namespace heaproot {

/// Fills in `blame.restarted`, and blames each of those fields for all that lies beneath it.
void find_restarts(const OwnershipTree& tree, Blame& blame);

}  // namespace heaproot
