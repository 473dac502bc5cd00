// Tells which of the catalogue's leak shapes a blamed field has.
#pragma once

#include "heapgraph/ownership/ownership_tree.h"

namespace heaproot {

/// `accumulation` is the path at or beneath `blamed` where things pile up, and `numerous` are the types that do.
const LeakShape& recognise_shape(const OwnershipTree& tree, OwnerPathId blamed, OwnerPathId accumulation,
                                 std::span<const NameId> numerous);

/// Whether a path's objects are the structure or the buffers of one of the framework's pools.
bool is_pooled(const OwnershipTree& tree, OwnerPathId path);

}  // namespace heaproot
