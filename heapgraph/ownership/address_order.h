// Puts a long list of objects into about the order in which they lie, so that going through them seldom misses the
// cache.
#pragma once

#include "heapgraph/address_map.h"

namespace heaproot {

/// Leaves a list alone that is short, or in order for the most part. O(its length).
void sort_roughly(BulkVector<NodeId>& nodes, NodeId node_count);

}  // namespace heaproot
