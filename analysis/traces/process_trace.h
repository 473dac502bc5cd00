// Reads a trace for one of its processes. An ETW trace covers a whole machine, while a question is about one process,
// so each process gets a history of its own, and one of them is chosen at the end.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "base/work.h"
#include "traces/event.h"

namespace heaproot {

struct TraceInput {
  std::string path;
  /// An id or a name. If empty, the process with the most of the events in question is taken.
  std::string process;
  /// The option that sets `process`, for the warning that there was a choice.
  std::string process_option = "--process";
};

/// What every answer says about the trace that it comes from.
struct TraceSubject {
  std::string path;
  traces::TraceFacts facts;
  /// The process that the answer is about. Nothing if none has any of the events in question.
  std::optional<uint32_t> pid;
  /// By process, how many collections, samples or compilations it has.
  std::map<uint32_t, uint64_t> counts;
  /// The analysis's own, without those of `facts`.
  Warnings warnings;

  Warnings all_warnings() const;
};

/// Sets `subject.pid` from its counts. Fails if the process that `input` names has none of the events, but another has.
Status choose_process(const TraceInput& input, TraceSubject& subject);

/// Passes the events whose type `wants` accepts to `on_event`.
Result<traces::TraceFacts> scan_trace(const std::string& path, const Work& work, traces::EventSink::Needs needs,
                                      bool (*wants)(const traces::EventType&),
                                      const std::function<void(const traces::Event&)>& on_event);

template <typename History>
struct ProcessTrace {
  TraceSubject subject;
  /// Empty if no process was chosen.
  History history;
};

/// A History has `static bool wants(const EventType&)`, `add(const Event&)` and `count()`. One pass over the file.
/// Each starts as a copy of `empty`.
template <typename History>
Result<ProcessTrace<History>> read_process_trace(const TraceInput& input, const Work& work,
                                                 traces::EventSink::Needs needs = {},
                                                 const History& empty = History()) {
  std::map<uint32_t, History> histories;
  HR_TRY(facts, scan_trace(input.path, work, needs, History::wants, [&](const traces::Event& event) {
           histories.try_emplace(event.pid, empty).first->second.add(event);
         }));
  ProcessTrace<History> trace{{input.path, std::move(facts)}};
  for (const auto& [pid, history] : histories) {
    if (history.count() > 0) trace.subject.counts[pid] = history.count();
  }
  HR_CHECK(choose_process(input, trace.subject));
  if (trace.subject.pid) trace.history = std::move(histories[*trace.subject.pid]);
  return trace;
}

}  // namespace heaproot
