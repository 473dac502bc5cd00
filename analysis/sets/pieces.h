// Shares the members of a set out between threads.
#pragma once

#include "base/work.h"
#include "heapgraph/heap_graph.h"
#include "heapgraph/object_set.h"

namespace heaproot {

/// The ids of one piece share a container of the set.
inline constexpr NodeId kNodesPerPiece = 1 << 16;
inline size_t piece_count(const HeapGraph& graph) { return graph.node_count() / kNodesPerPiece + 1; }

/// Calls `task(members, piece, worker)` from several threads for each piece that has members, which ascend.
template <typename Task>
void for_each_piece(const HeapGraph& graph, const ObjectSet& set, const Work& work, std::string_view stage, Task task) {
  work.for_each(stage, piece_count(graph), [&](size_t piece, unsigned worker) {
    const auto first = static_cast<NodeId>(piece * kNodesPerPiece);
    const std::vector<NodeId> members =
        set.between(first, first + std::min(kNodesPerPiece, graph.node_count() - first));
    if (!members.empty()) task(std::span(members), piece, worker);
  });
}

inline ObjectSet set_of_pieces(std::span<const std::vector<NodeId>> pieces) {
  ObjectSet set;
  for (const std::vector<NodeId>& piece : pieces) set.add_sorted(piece);
  return set;
}

}  // namespace heaproot
