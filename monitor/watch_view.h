#pragma once

#include "monitor/watch.h"
#include "reports/report.h"
#include "reports/view_options.h"

namespace heaproot {

/// What to show while the watch goes on.
Report watch_update(const WatchAnswer& so_far, const ViewOptions& options);
Report watch_failure(const Error& error);

Report watch_report(const WatchAnswer& answer);

}  // namespace heaproot
