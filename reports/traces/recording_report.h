// The report of `trace collect`.
#pragma once

#include "analysis/traces/recorded_trace.h"
#include "reports/report.h"

namespace heaproot {

Report trace_collect_report(const RecordedTrace& recorded);

}  // namespace heaproot
