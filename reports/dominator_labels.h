// The words for a group of the dominator tree, the same in a table and in a figure.
#pragma once

#include <optional>
#include <string>

#include "heapgraph/dominators/dominator_groups.h"
#include "heapgraph/path_step.h"

namespace heaproot {

/// "_items: 2,000 x Order". `link` is the `dominator_link` of the group's largest member. Not for the top.
std::string dominator_label(const HeapGraph& graph, const DominatorTree& tree, const DominatorGroup& group,
                            const std::optional<PathStep>& link);

}  // namespace heaproot
