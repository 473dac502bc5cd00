// A graph as blocks: its outline, then its nodes a block at a time. Each block stores like with like and edges as
// distances, which is what lets zstd reach a few bytes an object.
#pragma once

#include <span>

#include "base/work.h"
#include "heapgraph/heap_graph.h"
#include "heapgraph/snapshot/block_file.h"

namespace heaproot {

/// All but `graph.assemblies`, which a snapshot keeps with its facts.
std::vector<PackedBlock> pack_graph(const HeapGraph& graph, const Work& work);

/// Checks every index, so that whatever it returns is safe to analyse.
Result<HeapGraph> unpack_graph(std::span<const PackedBlock> blocks, uint32_t version, const Work& work);

/// The types alone. Empty if they are damaged.
std::vector<TypeInfo> unpack_types(std::span<const PackedBlock> blocks, uint32_t version);

}  // namespace heaproot
