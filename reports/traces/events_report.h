// `trace events`: the events themselves, in time order.
#pragma once

#include "reports/queries/queries.h"
#include "reports/render/row_stream.h"
#include "reports/traces/event_filter.h"

namespace heaproot {

struct EventsQuery {
  EventFilter filter;
  bool show_values = false;
  /// If set, the events go here and not into the report.
  RowStream* stream = nullptr;
};

/// Lists the first `options.top` events that match, and counts them all.
Result<Report> trace_events_report(const std::string& path, const EventsQuery& query, const QueryOptions& options);

}  // namespace heaproot
