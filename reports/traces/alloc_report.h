// The report of `trace alloc`.
#pragma once

#include "analysis/traces/allocations.h"
#include "reports/report.h"
#include "reports/view_options.h"

namespace heaproot {

/// The JSON lists at most `stacks_per_type` stacks of each type. The flame graph needs `ranking.profile`.
Report trace_alloc_report(const AllocationRanking& ranking, size_t stacks_per_type, const ViewOptions& view);

}  // namespace heaproot
