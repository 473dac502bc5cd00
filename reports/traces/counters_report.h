// What `trace counters` shows: rows or tables while it runs, and a report at its end.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "analysis/traces/counters.h"
#include "reports/report.h"
#include "reports/view_options.h"

namespace heaproot {

/// The members of `counter_reading_json`.
std::vector<std::string> counter_reading_columns();
Json counter_reading_json(const CounterReading& reading);

/// A table with the latest reading of each counter. `readings` must not be empty.
Report latest_readings_report(const std::deque<CounterReading>& readings);

/// Only a warning, for the moment at which readings were dropped.
Report dropped_readings_report(uint64_t dropped);

Report trace_counters_report(const CounterHistory& history, const ViewOptions& view);

}  // namespace heaproot
