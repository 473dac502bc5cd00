// The report of `trace jit`.
#pragma once

#include "analysis/traces/jit_summary.h"
#include "reports/report.h"
#include "reports/view_options.h"

namespace heaproot {

Report trace_jit_report(const JitSummary& summary, const ViewOptions& view);

}  // namespace heaproot
