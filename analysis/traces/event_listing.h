// The events of a trace themselves, in time order. There can be more than memory holds, so each is handed to a sink as
// it is read, and the answer holds only their counts.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/page.h"
#include "analysis/traces/event_fields.h"
#include "analysis/traces/event_filter.h"
#include "analysis/traces/process_trace.h"

namespace heaproot {

struct EventsQuery {
  EventFilter filter;
  bool show_values = false;
  /// Which of the matching events go to the sink. All of them are counted.
  Page events;
};

/// Valid until the sink returns.
struct ListedEvent {
  const traces::Event* event = nullptr;
  /// For a Stop event, the time since its Start.
  std::optional<traces::Nanoseconds> duration;
  EventFields fields;
};

/// After a failure it is not called again, and the listing fails with its error.
using ListedEventSink = std::function<Status(const ListedEvent&)>;

/// The matching events of one provider and name.
struct EventKindCount {
  std::string provider;
  std::string name;
  uint64_t count = 0;
  /// How many of them have a duration.
  uint64_t timed = 0;
  double total_ms = 0;
  double longest_ms = 0;

  double mean_ms() const { return timed > 0 ? total_ms / static_cast<double>(timed) : 0; }
};

struct EventCounts {
  TraceSubject trace;
  uint64_t matched = 0;
  /// How many of those come after the page.
  uint64_t later = 0;
  /// The most frequent first.
  std::vector<EventKindCount> kinds;
};

Result<EventCounts> list_events(const std::string& path, const EventsQuery& query, const ListedEventSink& sink,
                                const Work& work);

}  // namespace heaproot
