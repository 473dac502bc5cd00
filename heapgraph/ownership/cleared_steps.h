// What if a field were cleared? To clear the last step of an owner path is to set to null the references that it makes,
// in every object on that path. To clear a singleton is to empty it, since its container keeps it anyway.
#pragma once

#include "heapgraph/ownership/ownership_tree.h"

namespace heaproot {

/// One heap of an OwnershipTree, object by object.
struct AssignedHeap {
  const HeapGraph& graph;
  /// By node.
  std::span<const OwnerPathId> owner_paths;
  /// How many may go through it.
  unsigned threads = 1;
};

/// Owner paths whose last steps are cleared together.
using Clearing = std::vector<OwnerPathId>;

struct Freed {
  Bytes managed = 0;
  Bytes native = 0;

  Bytes weight() const { return managed + native; }
};

/// For each clearing, the bytes that roots of `last_tier` and earlier tiers reach now, and would no longer reach.
/// It marks the heap once for every 31 clearings, with up to 4 bytes an object.
std::vector<Freed> freed_by(const OwnershipTree& tree, const AssignedHeap& heap, RootTier last_tier,
                            std::span<const Clearing> clearings);

/// Takes the references out of `graph`, which is that of `owner_paths`. An edge is turned back on its own object.
void clear_steps(const OwnershipTree& tree, std::span<const OwnerPathId> owner_paths, const Clearing& clearing,
                 HeapGraph& graph);

}  // namespace heaproot
