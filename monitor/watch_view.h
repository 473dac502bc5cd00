#pragma once

#include "monitor/watch.h"
#include "reports/report.h"

namespace heaproot {

/// What to show while the watch goes on.
Report watch_update(const WatchAnswer& so_far);
Report watch_failure(const Error& error);

Report watch_report(const WatchAnswer& answer);

}  // namespace heaproot
