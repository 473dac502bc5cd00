// In an OwnershipTree a singleton is a root. This finds a chain of references by which a GC root really reaches it.
#pragma once

#include "heapgraph/ownership/ownership_tree.h"

namespace heaproot {

/// Fills in `tree.chains_to_services`, and gives each singleton's step the kind and tier of its chain's root.
void find_service_chains(OwnershipTree& tree);

}  // namespace heaproot
