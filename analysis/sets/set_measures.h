// What a set of objects takes, retains and is held by, and its members by rank.
#pragma once

#include "analysis/heaps/loaded_heap.h"
#include "analysis/page.h"
#include "heapgraph/ownership/cleared_steps.h"

namespace heaproot {

/// Members rank by what they retain, and then by address. Few sizes are distinct, so counting those gives any page of
/// millions without a sort.
class SetRanking {
 public:
  SetRanking(const LoadedHeap& heap, const ObjectSet& set, const Work& work);

  /// One pass over the set, which must be the same.
  std::vector<NodeId> page(const LoadedHeap& heap, const ObjectSet& set, Page page, const Work& work) const;

  uint64_t objects = 0;
  Bytes bytes = 0;

 private:
  /// For each size that members retain, the rank of the first.
  std::map<Bytes, uint64_t, std::greater<>> first_ranks_;
};

/// The members that are assigned to one owner path.
struct SetShare {
  OwnerPathId path = kTopPath;
  uint64_t objects = 0;
  Bytes bytes = 0;
  NodeId first = kNoNode;
};

/// Of the live members, the one with the most first.
std::vector<SetShare> shares_by_path(const LoadedHeap& heap, const ObjectSet& set, const Work& work);

/// What would be freed if all members went at once. That may be more than the sum for each alone, by what they share,
/// or less, where one retains another. It marks the heap.
Freed retained_together(const HeapGraph& graph, const ObjectSet& set, const Work& work);

}  // namespace heaproot
