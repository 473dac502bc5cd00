// What all reports on a trace share.
#pragma once

#include <string>
#include <string_view>

#include "analysis/traces/process_trace.h"
#include "reports/report.h"

namespace heaproot {

/// With `trace`, `process` and `processes` in its result, and with the warnings.
Report start_trace_report(std::string command, const TraceSubject& subject);

/// Ends a report on a trace that has none of `what`, with the profile that records them.
void say_none_recorded(std::string_view what, std::string_view profile, Report& report);

/// "0.25 ms", "31.0 ms", "2.40 s".
std::string format_ms(double milliseconds);

}  // namespace heaproot
