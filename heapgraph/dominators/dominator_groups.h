// The dominator tree at a size that people can read: siblings of one type and field become one group, unless one of
// them is big enough to stand alone, and a chain of one type folds into its first link.
#pragma once

#include <vector>

#include "heapgraph/dominators/dominator_tree.h"

namespace heaproot {

struct DominatorGroup {
  /// The member that retains most: an object, a root or the top.
  NodeId largest = kNoNode;
  /// Members and their own bytes.
  uint64_t count = 0;
  Bytes bytes = 0;
  /// The members and all that they dominate.
  uint64_t retained_objects = 0;
  Bytes retained = 0;
  Bytes retained_native = 0;
  /// What groups rank by: see DominatorTree::weight_of.
  Bytes weight = 0;
  /// In a sample: how much of `retained` may be held by the members together rather than by any one of them.
  Bytes uncertain = 0;
  uint32_t parent = 0;
  uint32_t depth = 0;
  /// Largest first. Empty at the depth limit, even if the members dominate more.
  std::vector<uint32_t> children;
};

/// Group 0 is the top, and the others follow level by level. O(nodes).
std::vector<DominatorGroup> group_dominators(const HeapGraph& graph, const DominatorTree& tree, uint32_t max_depth,
                                             const Work& work = {});

}  // namespace heaproot
