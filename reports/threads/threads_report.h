// The report of `threads`: the crash, and the threads grouped by native position.
#pragma once

#include "analysis/threads/threads.h"
#include "reports/report.h"
#include "reports/view_options.h"

namespace heaproot {

Report threads_report(const ThreadsAnswer& answer, const ViewOptions& view);

}  // namespace heaproot
