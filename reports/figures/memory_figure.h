// The parts of a process in each snapshot, stacked.
#pragma once

#include "heapgraph/diff/memory_growth.h"
#include "reports/figure.h"

namespace heaproot {

ChartFigure memory_figure(const MemoryGrowth& memory);

}  // namespace heaproot
