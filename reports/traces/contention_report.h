#pragma once

#include "analysis/traces/contention.h"
#include "reports/report.h"
#include "reports/view_options.h"

namespace heaproot {

Report trace_contention_report(const Contention& contention, const ViewOptions& view);

}  // namespace heaproot
