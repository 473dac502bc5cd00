// The accumulation point of a blamed field is the container at or beneath it in which things pile up. In a dictionary
// of lists that is the dictionary if it gains keys, and the lists if they gain elements.
#pragma once

#include "heapgraph/diff/subtree_sizes.h"
#include "heapgraph/diff/trend.h"

namespace heaproot {

class AccumulationFinder {
 public:
  /// `blamed` and `subtree_bytes` are as in Blame.
  AccumulationFinder(const OwnershipTree& tree, std::span<const OwnerPathId> blamed,
                     std::span<const BeforeAfter> subtree_bytes)
      : tree_(tree), blamed_(blamed), subtree_bytes_(subtree_bytes) {}

  OwnerPathId point_beneath(OwnerPathId blamed) const;
  /// Empty if they cannot be counted.
  Series entries_of(OwnerPathId path) const;
  /// Of those for which the same field is blamed. The top if there is none.
  OwnerPathId heaviest_child(OwnerPathId path) const;
  /// The size of the change in and beneath it.
  uint64_t weight(OwnerPathId path) const { return std::abs(change_of(subtree_bytes_[path])); }

 private:
  const OwnershipTree& tree_;
  std::span<const OwnerPathId> blamed_;
  std::span<const BeforeAfter> subtree_bytes_;
};

}  // namespace heaproot
