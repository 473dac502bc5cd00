// Chooses the objects that a sample keeps.
#pragma once

#include "heapgraph/dominators/dominator_tree.h"
#include "heapgraph/object_set.h"
#include "heapgraph/ownership/ownership_tree.h"

namespace heaproot {

/// At most `budget` live objects: those that retain most, an example of each type on each owner path, and small
/// structures whole, evenly from all over. With each comes its shortest path from a root, and so all its dominators.
ObjectSet select_objects(const HeapGraph& graph, const DominatorTree& tree, std::span<const OwnerPathId> owners,
                         uint64_t budget);

}  // namespace heaproot
