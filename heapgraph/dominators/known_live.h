// Tells what known roots reach from what only the lost root does, which may as well be garbage.
#pragma once

#include "heapgraph/dominators/dominator_tree.h"

namespace heaproot {

struct KnownLive {
  uint64_t objects = 0;
  Bytes bytes = 0;
  Bytes unknown_bytes = 0;
};

/// O(roots).
KnownLive known_live(const HeapGraph& graph, const DominatorTree& tree);

}  // namespace heaproot
