// What all reports on a trace share: the choice of a process, and what is said about the trace itself.
#pragma once

#include <map>

#include "dumpreader/traces/event.h"
#include "reports/traces/trace_queries.h"

namespace heaproot {

/// Whether `choice`, an id or a name, means that process. An empty one means any.
bool is_chosen_process(const std::string& choice, uint32_t pid, const traces::TraceFacts& facts);

/// `amounts`: by process, how many of the events that the question is about. Nothing if no process has any.
/// Fails if the process that `input` names has none but another has.
Result<std::optional<uint32_t>> choose_process(const TraceInput& input, const traces::TraceFacts& facts,
                                               const std::map<uint32_t, uint64_t>& amounts, Warnings& warnings);

/// A trace, and what an analysis has gathered about one of its processes.
template <typename State>
struct ProcessTrace {
  traces::TraceFacts facts;
  std::optional<uint32_t> pid;
  /// With those of the facts.
  Warnings warnings;
  State state;
};

/// Reads the file with a sink that forwards to `on_event` what `wants` accepts.
Result<traces::TraceFacts> scan_trace(const std::string& path, const Work& work,
                                      bool (*wants)(const traces::EventType&),
                                      const std::function<void(const traces::Event&)>& on_event);

/// State has `static bool wants(const EventType&)`, `add(const Event&)` and `amount()`. Each process gets its own.
template <typename State>
Result<ProcessTrace<State>> analyse_process(const TraceInput& input, const Work& work) {
  std::map<uint32_t, State> states;
  HR_TRY(facts,
         scan_trace(input.path, work, State::wants, [&](const traces::Event& event) { states[event.pid].add(event); }));
  std::map<uint32_t, uint64_t> amounts;
  for (const auto& [id, state] : states) amounts[id] = state.amount();
  Warnings warnings = facts.warnings();
  HR_TRY(pid, choose_process(input, facts, amounts, warnings));
  return ProcessTrace<State>{std::move(facts), pid, std::move(warnings), pid ? std::move(states[*pid]) : State()};
}

/// With `result.trace`, `result.process` and the warnings filled in.
Report start_trace_report(std::string command, const traces::TraceFacts& facts, std::optional<uint32_t> pid,
                          const Warnings& warnings);

/// Ends a report on a trace that has none of `what`, with how to record them.
void say_none_recorded(std::string_view what, std::string_view profile, Report& report);

/// "0.25 ms", "31.0 ms", "2.40 s".
std::string format_ms(double milliseconds);

}  // namespace heaproot
