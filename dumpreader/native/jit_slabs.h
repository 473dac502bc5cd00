// The runtime keeps up to 16 MB of the JIT's scratch memory for reuse. The lists of these slabs start in variables that
// a heap dump lacks, so they are found by their headers. Otherwise they would look lost, or go to any stale pointer.
#pragma once

#include "dumpreader/clr/threads.h"
#include "dumpreader/native/block_index.h"

namespace heaproot {

/// Those that one of `threads` used last, and those before them in a list. The later ones follow from their pointers.
std::vector<BlockPointer> find_jit_slabs(const AddressSpace& memory, const BlockIndex& index,
                                         std::span<const ManagedThread> threads);

}  // namespace heaproot
