// Decides which node of a sample stands for each object, and merges the references between them.
#pragma once

#include "heapgraph/dominators/dominator_tree.h"
#include "heapgraph/object_set.h"
#include "heapgraph/ownership/ownership_tree.h"

namespace heaproot {

/// What objects must have in common to be folded together, besides their type, owner path and kept dominator. In a
/// densely linked heap, the finer ones would leave nearly every object by itself.
enum class Likeness : uint8_t { ReferringFields, ReferringOwners, Nothing };

struct FoldedEdge {
  NodeId from;
  NodeId to;
  Label label;
  uint32_t weight;
};

struct Folding {
  /// For each node of the graph, the node of the sample that stands for it.
  BulkArray<NodeId> stand_ins;
  NodeId kept = 0;
  NodeId nodes = 0;
  /// Sorted by `from`.
  std::vector<FoldedEdge> edges;
};

/// Nothing if there would be more than `most` nodes and edges. O(nodes + edges).
std::optional<Folding> fold_objects(const HeapGraph& graph, const DominatorTree& tree,
                                    std::span<const OwnerPathId> owners, const ObjectSet& kept, Likeness likeness,
                                    uint64_t most);

}  // namespace heaproot
