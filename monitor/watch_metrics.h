#pragma once

#include "monitor/watch.h"

namespace heaproot {

/// In the text format of Prometheus. The names are a contract: see docs/fleets.md.
std::string watch_metrics(const WatchAnswer& so_far);

}  // namespace heaproot
