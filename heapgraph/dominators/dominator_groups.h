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

/// The top, and beneath it the group `start` with what lies under that, `depth` levels in all. For 0, the top's own.
std::vector<DominatorGroup> groups_beneath(std::span<const DominatorGroup> groups, uint32_t start, uint32_t depth);

/// For a live object, the first link of each group that leads to it, from a child of the top down.
std::vector<NodeId> group_lineage(const HeapGraph& graph, const DominatorTree& tree, NodeId node);
/// The group at the end of that lineage. `groups` must go so deep.
uint32_t find_group(const HeapGraph& graph, const DominatorTree& tree, std::span<const DominatorGroup> groups,
                    std::span<const NodeId> lineage);

}  // namespace heaproot
