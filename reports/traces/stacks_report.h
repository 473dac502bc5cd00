// The report of `trace stacks`.
#pragma once

#include "analysis/traces/time_profile.h"
#include "reports/report.h"
#include "reports/view_options.h"

namespace heaproot {

Report trace_stacks_report(const TimeProfile& profile, const ViewOptions& view);

}  // namespace heaproot
