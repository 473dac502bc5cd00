#include "analysis/traces/requests.h"

namespace heaproot {

Result<RequestSummary> summarize_requests(const TraceInput& input, const traces::RequestChoice& choice,
                                          const Work& work) {
  HR_TRY(trace, read_process_trace(input, work, {}, traces::RequestHistory(choice)));
  const traces::RequestHistory& history = trace.history;
  RequestSummary found{.trace = std::move(trace.subject),
                       .has_requests = history.count() > 0,
                       .unfinished = history.unfinished(),
                       .slowest = history.slowest()};
  for (const auto& [route, totals] : history.routes()) {
    // Unsigned, since the times of a damaged trace can overflow.
    uint64_t total = 0;
    for (const traces::Nanoseconds time : totals.costs.time) total += static_cast<uint64_t>(time);
    found.routes.push_back({route, totals, static_cast<traces::Nanoseconds>(total),
                            name_types(totals.costs.allocations, history.stack_table(), found.names),
                            group_stacks("", totals.costs.lock_waits, history.stack_table(), found.names)});
  }
  std::ranges::stable_sort(found.routes, std::greater(), &RouteSummary::total_time);
  if (found.has_requests && !history.has_thread_switches()) {
    found.trace.warnings.push_back(
        {"no_thread_switches",
         "the trace does not say which thread worked on which request, so running and locks count as waiting",
         true,
         {{"Record all that is needed.", "heaproot trace collect -p PID --profile requests -o app.nettrace"}}});
  }
  return found;
}

}  // namespace heaproot
