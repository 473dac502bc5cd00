// Finds, on the graph of fields, the fewest fields to clear so that no root reaches a growth root's objects.
#pragma once

#include <set>

#include "heapgraph/diff/blame.h"
#include "heapgraph/ownership/cleared_steps.h"

namespace heaproot {

struct FoundCut {
  /// The growth root's own field first.
  Clearing fields;
  /// References that need no clearing: those of work in flight, which go by themselves, and borrowed ones.
  Clearing incidental;
  /// Every path that has a way to the objects other than through the first field.
  std::set<OwnerPathId> other_ways;
};

class CutSearch {
 public:
  /// In the last heap.
  CutSearch(const OwnershipTree& tree, const Blame& blame);

  /// `members` are the paths for which `blamed` is. With `major_only`, a field that refers to few of many objects is
  /// taken not to hold the rest. Only roots of `last_tier` and earlier tiers count.
  FoundCut find(OwnerPathId blamed, std::span<const OwnerPathId> members, RootTier last_tier, bool major_only) const;

 private:
  class Search;

  const OwnershipTree& tree_;
  const Blame& blame_;
  FieldGraph graph_;
  std::vector<bool> is_passing_;
};

}  // namespace heaproot
