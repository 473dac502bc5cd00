// The dominator tree as a figure of retained sizes, with at most kMostFigureNodes.
#pragma once

#include <span>

#include "heapgraph/dominators/dominator_groups.h"
#include "reports/figure.h"

namespace heaproot {

/// O(objects), to group them.
TreeFigure dominator_figure(const HeapGraph& graph, const DominatorTree& tree);

/// For a caller that has the result of `group_dominators` already.
TreeFigure dominator_figure(const HeapGraph& graph, const DominatorTree& tree, std::span<const DominatorGroup> groups);

}  // namespace heaproot
