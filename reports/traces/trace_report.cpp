#include "reports/traces/trace_report.h"

#include <fmt/format.h>

namespace heaproot {
namespace {

Json process_json(uint32_t pid, const traces::TraceFacts& facts) {
  const auto name = facts.process_names.find(pid);
  return {{"pid", pid}, {"name", name == facts.process_names.end() ? Json() : Json(name->second)}};
}

}  // namespace

Report start_trace_report(std::string command, const TraceSubject& subject) {
  const traces::TraceFacts& facts = subject.facts;
  Report report{.command = std::move(command)};
  report.add_warnings(subject.all_warnings());
  report.result["trace"] = {
      {"format", facts.format},  {"start_time", facts.start_time},   {"duration_ms", traces::to_ms(facts.duration)},
      {"events", facts.events},  {"lost_events", facts.lost_events}, {"lost_buffers", facts.lost_buffers},
      {"cut_off", facts.cut_off}};
  report.result["process"] = subject.pid ? process_json(*subject.pid, facts) : Json();
  for (const auto& [pid, count] : subject.counts)
    report.result["processes"].emplace_back(process_json(pid, facts))["count"] = count;
  return report;
}

void say_none_recorded(std::string_view what, std::string_view profile, Report& report) {
  report.summary = fmt::format("The trace has no {}.", what);
  report.blocks.emplace_back(Paragraph{report.summary});
  report.hints.push_back({"Record them while the program is at work.",
                          fmt::format("heaproot trace collect -p PID --profile {} -o app.nettrace", profile)});
}

std::string format_ms(double milliseconds) {
  if (milliseconds >= 1000) return fmt::format("{:.2f} s", milliseconds / 1000);
  return fmt::format("{:.{}f} ms", milliseconds, milliseconds < 10 ? 2 : 1);
}

}  // namespace heaproot
