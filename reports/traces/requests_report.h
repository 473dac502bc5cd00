#pragma once

#include "analysis/traces/requests.h"
#include "reports/report.h"
#include "reports/view_options.h"

namespace heaproot {

/// URLs and SQL are values.
Report trace_requests_report(const RequestSummary& summary, bool show_values, const ViewOptions& view);

}  // namespace heaproot
