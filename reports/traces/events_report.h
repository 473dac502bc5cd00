// The report of `trace events`, which is built while the trace is read.
#pragma once

#include "analysis/traces/event_listing.h"
#include "reports/render/row_stream.h"
#include "reports/report.h"

namespace heaproot {

class EventsView {
 public:
  /// If `stream` is not null, the events go to it and not into the report.
  explicit EventsView(RowStream* stream);

  Status add(const ListedEvent& listed);
  /// Call it once, after the last event.
  Report finish(const EventCounts& counts);

 private:
  RowStream* stream_;
  Json rows_ = Json::array();
  Table table_;
};

}  // namespace heaproot
