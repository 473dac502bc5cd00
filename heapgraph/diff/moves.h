// A service may be reached through a local in one heap and through a static in the next. Its fields then seem to
// vanish from one owner path and appear in another, though nothing grew. This joins such paths.
#pragma once

#include "heapgraph/ownership/ownership_tree.h"

namespace heaproot {

/// Moves what vanished into the matching owner path that appeared. Totals stay the same.
void join_moved_paths(OwnershipTree& tree);

}  // namespace heaproot
