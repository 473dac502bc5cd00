// `trace counters`: the EventCounters of a running process.
#pragma once

#include "reports/render/row_stream.h"
#include "traces/ipc/session.h"

namespace heaproot {

struct CountersQuery {
  /// Without providers.
  traces::SessionOptions session;
  /// "System.Runtime,Other.Source[one-counter,another]", as for dotnet-counters.
  std::string counters = "System.Runtime";
  std::chrono::microseconds interval = std::chrono::seconds(1);
  /// Readings that may wait for slow output. Beyond it the oldest are dropped, so that the process never waits.
  size_t queue_capacity = 10'000;
  /// If set, the readings go here, and not to `show` or into the report.
  RowStream* stream = nullptr;
  bool figures = false;
};

/// Runs until the session is due to stop or the process ends. `show` gets a table for each interval.
Result<Report> watch_counters(const CountersQuery& query, const std::function<void(const Report&)>& show);

}  // namespace heaproot
