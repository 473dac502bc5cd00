// The words for a group of the dominator tree, the same in a table and in a figure.
#pragma once

#include <string>

#include "heapgraph/dominator_groups.h"
#include "heapgraph/path_step.h"

namespace heaproot {

/// How its dominator refers to `node`, or nothing unless it does so directly. O(references of the dominator).
std::optional<PathStep> dominator_link(const HeapGraph& graph, const DominatorTree& tree, NodeId node);

/// "_items: 2,000 x Order". `link` is that of the group's largest member. Not for the top.
std::string dominator_label(const HeapGraph& graph, const DominatorTree& tree, const DominatorGroup& group,
                            const std::optional<PathStep>& link);

}  // namespace heaproot
