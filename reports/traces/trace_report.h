// What all reports on a trace share: the choice of a process, and what is said about the trace itself.
#pragma once

#include <map>

#include "reports/traces/trace_queries.h"
#include "traces/event.h"

namespace heaproot {

/// What a report says about the trace itself.
struct TraceSubject {
  traces::TraceFacts facts;
  /// The process that the answer is about. Nothing if none has any of the events in question.
  std::optional<uint32_t> pid;
  /// By process, how many of those events: collections, samples or compilations.
  std::map<uint32_t, uint64_t> amounts;
  /// Besides those of the facts.
  Warnings warnings;
};

/// Sets `subject.pid`. Fails if the process that `input` names has none of the events, but another has.
Status choose_process(const TraceInput& input, TraceSubject& subject);

/// A trace, and what an analysis has gathered about one of its processes.
template <typename State>
struct ProcessTrace : TraceSubject {
  State state;
};

/// Reads the file with a sink that forwards to `on_event` what `wants` accepts.
Result<traces::TraceFacts> scan_trace(const std::string& path, const Work& work, traces::EventSink::Needs needs,
                                      bool (*wants)(const traces::EventType&),
                                      const std::function<void(const traces::Event&)>& on_event);

/// State has `static bool wants(const EventType&)`, `add(const Event&)` and `amount()`. Each process gets its own.
template <typename State>
Result<ProcessTrace<State>> analyse_process(const TraceInput& input, const Work& work,
                                            traces::EventSink::Needs needs = {}) {
  std::map<uint32_t, State> states;
  HR_TRY(facts, scan_trace(input.path, work, needs, State::wants,
                           [&](const traces::Event& event) { states[event.pid].add(event); }));
  ProcessTrace<State> trace{{std::move(facts)}};
  for (const auto& [pid, state] : states) {
    if (state.amount() > 0) trace.amounts[pid] = state.amount();
  }
  HR_CHECK(choose_process(input, trace));
  if (trace.pid) trace.state = std::move(states[*trace.pid]);
  return trace;
}

/// With `trace`, `process` and `processes` in its result, and with the warnings.
Report start_trace_report(std::string command, const TraceSubject& subject);

/// Ends a report on a trace that has none of `what`, with how to record them.
void say_none_recorded(std::string_view what, std::string_view profile, Report& report);

/// "0.25 ms", "31.0 ms", "2.40 s".
std::string format_ms(double milliseconds);

}  // namespace heaproot
