// The figures of a diff.
#pragma once

#include "heapgraph/diff/growth_diff.h"
#include "heapgraph/ownership/ownership_tree.h"
#include "reports/figure.h"

namespace heaproot {

/// The last heap by the fields that hold it, with each one's change since the first. At most kMostFigureNodes.
/// A search finds the roots of `diff` by their names.
TreeFigure ownership_figure(const OwnershipTree& tree, const GrowthDiff& diff = {});

/// The change since the first snapshot, of the live heap and of the fields that grew most. Sizes would not do: beside
/// a large heap, a leak is a flat line.
ChartFigure series_figure(const GrowthDiff& diff);

}  // namespace heaproot
