// Follows the EventCounters of a running process. One thread reads them and another writes them out, so that slow
// output never makes the process wait.
#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "analysis/traces/counters.h"
#include "reports/render/row_stream.h"
#include "traces/ipc/session.h"

namespace heaproot {

struct CountersQuery {
  /// Without providers.
  traces::SessionOptions session;
  /// For `parse_counter_choice`.
  std::string counters = "System.Runtime";
  std::chrono::microseconds interval = std::chrono::seconds(1);
  /// How many readings may wait for the output. Beyond it the oldest are dropped.
  size_t queue_capacity = 10'000;
};

/// Runs until the session is due to stop or the process ends. The readings go to `stream`. If that is null, `show` gets
/// a table for each interval, and the answer keeps them.
Result<CounterHistory> watch_counters(const CountersQuery& query, RowStream* stream,
                                      const std::function<void(const Report&)>& show);

}  // namespace heaproot
