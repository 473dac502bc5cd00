// The report of `trace gc`.
#pragma once

#include "analysis/traces/gc_summary.h"
#include "reports/report.h"
#include "reports/view_options.h"

namespace heaproot {

Report trace_gc_report(const GcSummary& summary, const ViewOptions& view);

}  // namespace heaproot
