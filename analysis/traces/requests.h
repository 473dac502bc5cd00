// Where do the requests of an ASP.NET Core service spend their time and memory?
#pragma once

#include "analysis/traces/allocations.h"
#include "traces/requests/request_history.h"

namespace heaproot {

struct RouteSummary {
  std::string route;
  traces::RouteTotals totals;
  traces::Nanoseconds total_time = 0;
  std::vector<AllocatedType> allocations;
  ProfileGroup lock_waits;
};

struct RequestSummary {
  TraceSubject trace;
  FrameNames names;
  /// Whether the trace has any, chosen or not.
  bool has_requests = false;
  uint64_t unfinished = 0;
  /// The one that took most time in all comes first.
  std::vector<RouteSummary> routes;
  std::vector<traces::TracedRequest> slowest;
};

Result<RequestSummary> summarize_requests(const TraceInput& input, const traces::RequestChoice& choice,
                                          const Work& work);

}  // namespace heaproot
