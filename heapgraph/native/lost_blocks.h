// Groups the blocks that no managed object holds, so that a reader can guess what code made them.
#pragma once

#include "heapgraph/native/block_owners.h"

namespace heaproot {

/// The largest groups, largest first. `binaries` are folders with symbols.
std::vector<LostBlocks> group_lost_blocks(const ManagedHeap& heap, const BlockIndex& index, const BlockGraph& edges,
                                          std::span<const BlockOwner> owners, const std::vector<std::string>& binaries);

}  // namespace heaproot
