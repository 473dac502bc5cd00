// Assigns the objects of heaps to the owner paths of an OwnershipTree.
//
// When several paths reach the same object, the first to be followed gets it, so the order matters. The first and the
// last heap are assigned together, and paths whose number of references did not change are followed first. A product
// that is in both the catalogue and a leaked order thus counts for the catalogue, because fixing the leak would not
// free it.
#pragma once

#include <memory>

#include "base/work.h"
#include "heapgraph/ownership/ownership_tree.h"

namespace heaproot {

class OwnershipBuilder {
 public:
  OwnershipBuilder(size_t heap_count, Work work);
  OwnershipBuilder(const OwnershipBuilder&) = delete;
  OwnershipBuilder& operator=(const OwnershipBuilder&) = delete;
  ~OwnershipBuilder();

  /// Call first. O(nodes + edges), with 4 bytes an object while it runs.
  /// Returns the owner path of each object of `last`.
  BulkArray<OwnerPathId> add_ends(const HeapGraph& first, const HeapGraph& last);
  /// A heap between them, assigned in the same order; or the only heap, which then counts as the first.
  /// Returns each object's owner path, which for garbage is the top.
  BulkArray<OwnerPathId> add(size_t position, const HeapGraph& graph);

  OwnershipTree finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace heaproot
