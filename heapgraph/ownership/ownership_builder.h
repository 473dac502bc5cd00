// Files the objects of heaps in an OwnershipTree.
//
// An object that several places refer to goes to the first that asks, so the order of asking is the design. The first
// and the last heap are filed together, and places whose number of references stays the same ask first. A catalogue
// or a bounded cache thus keeps what it shares with a leak, and the leak is charged only with what it adds.
#pragma once

#include <memory>

#include "dumpreader/base/work.h"
#include "heapgraph/ownership/ownership_tree.h"

namespace heaproot {

class OwnershipBuilder {
 public:
  OwnershipBuilder(size_t heap_count, Work work);
  OwnershipBuilder(const OwnershipBuilder&) = delete;
  OwnershipBuilder& operator=(const OwnershipBuilder&) = delete;
  ~OwnershipBuilder();

  /// Call first. O(nodes + edges), with 4 bytes an object while it runs.
  void add_ends(const HeapGraph& first, const HeapGraph& last);
  /// A heap between them, filed in the order that they settled; or the only heap, which then counts as the first.
  /// Returns each object's place, which for garbage is the top.
  BulkArray<PlaceId> add(size_t position, const HeapGraph& graph);

  OwnershipTree finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace heaproot
