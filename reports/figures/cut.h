// Brings figures down to a size that a page can hold, whatever the size of the heap or the trace.
#pragma once

#include <functional>

#include "reports/figure.h"

namespace heaproot {

inline constexpr size_t kMostFigureNodes = 4000;

/// Names the node that had this index in the whole tree. Called only for those that are kept.
using NameNode = std::function<void(uint32_t index, TreeFigure::Node& node)>;

/// At most `most_nodes`, which must be 2 or more: the largest and the most changed, with all above them. What a kept
/// node loses becomes one "rest" child, so that no sum changes. O(nodes * log nodes).
TreeFigure cut_tree(const TreeFigure& whole, size_t most_nodes = kMostFigureNodes, const NameNode& name = {});

/// In order of x, without points that are not finite. Of more than `most_points`, which must be 4 or more, it keeps
/// both ends and the lowest and highest of each run, so that no spike is lost.
ChartFigure::Line cut_line(const ChartFigure::Line& whole, size_t most_points);

}  // namespace heaproot
