// Puts a gate's answer into a report: data for programs, and a first screen that says what to fix.
#pragma once

#include "analysis/gate/gate.h"
#include "reports/report.h"
#include "reports/view_options.h"

namespace heaproot {

/// `command` is "check" or "soak".
Report gate_report(const std::string& command, GateAnswer answer, const ViewOptions& options);

}  // namespace heaproot
