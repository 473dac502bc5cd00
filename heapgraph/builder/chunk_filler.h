// The second pass over a heap, which writes its objects into the graph's arrays. The census has told where each chunk's
// go.
#pragma once

#include "heapgraph/builder/dependent_links.h"
#include "heapgraph/builder/type_table.h"

namespace heaproot {

/// Where one chunk's nodes and edges go, and what else it yields.
struct ChunkOutput {
  NodeId first_node = 0;
  NodeId end_node = 0;
  EdgeId first_edge = 0;
  EdgeId end_edge = 0;
  std::span<DependentEdge> dependents;

  AddressMap addresses;
  std::vector<EntryCount> entry_counts;
  /// Of the first nodes, which share a block of EdgeStarts with an earlier chunk.
  std::vector<EdgeId> leading_first_edges;
  std::vector<ManagedPointer> pointers;
  /// References to something that is no object. They are kNoNode in the graph until they are removed.
  uint64_t dangling = 0;
  bool matches_census = false;
};

/// Leaves `leading_first_edges` and the like for the caller to add. `blocks` may be null.
void fill_chunks(ManagedHeap& heap, const HeapCensus& census, const ObjectIndex& index,
                 std::span<const NodeRecipe> recipes, const BlockIndex* blocks, const Work& work,
                 std::span<ChunkOutput> outputs, HeapGraph& graph);

}  // namespace heaproot
