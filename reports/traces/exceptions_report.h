#pragma once

#include "analysis/traces/exceptions.h"
#include "reports/report.h"
#include "reports/view_options.h"

namespace heaproot {

Report trace_exceptions_report(const ThrownExceptions& thrown, bool show_values, const ViewOptions& view);

}  // namespace heaproot
