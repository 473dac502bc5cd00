// Writes a .hrindex file: a snapshot, and after it what takes longest to work out from one. See docs/large-heaps.md.
#pragma once

#include "heapgraph/index/index_records.h"
#include "heapgraph/snapshot/block_file.h"
#include "heapgraph/snapshot/snapshot.h"

namespace heaproot {

/// The blocks that follow the snapshot. Tests choose small ones.
std::vector<PackedBlock> pack_index(const HeapGraph& graph, const Work& work, NodeId nodes_per_block);

/// Atomic, and readable by the owner alone. Returns the file's size.
Result<Bytes> write_index_file(const Snapshot& snapshot, const std::string& path, const Work& work,
                               NodeId nodes_per_block = kNodesPerIndexBlock);

}  // namespace heaproot
