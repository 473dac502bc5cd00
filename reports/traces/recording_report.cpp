#include "reports/traces/recording_report.h"

#include <fmt/format.h>

#include "base/text.h"
#include "reports/traces/trace_report.h"
#include "traces/runtime_events.h"

namespace heaproot {
namespace {

/// The commands for which the trace has events.
void add_trace_command_hints(const RecordedTrace& recorded, Report& report) {
  const std::string& path = recorded.trace.path;
  const auto suggest = [&](traces::Meaning needed, const char* reason, const char* command) {
    if (recorded.meanings.contains(needed)) report.hints.push_back({reason, command_line({"trace", command, path})});
  };
  if (std::ranges::count(recorded.providers, traces::kHostingProvider, &traces::Provider::name) > 0)
    report.hints.push_back({"See what the requests cost.", command_line({"trace", "requests", path})});
  if (recorded.meanings.contains(traces::Meaning::GenerationRange))
    report.hints.push_back({"See what survived.", command_line({"trace", "alloc", path, "--survivors"})});
  suggest(traces::Meaning::ExceptionThrown, "See what is thrown.", "exceptions");
  suggest(traces::Meaning::ContentionStart, "See which locks are waited for.", "contention");
  suggest(traces::Meaning::AllocationTick, "See which code allocates.", "alloc");
  suggest(traces::Meaning::GcStart, "See what collections cost.", "gc");
  suggest(traces::Meaning::ThreadSample, "See where the time goes.", "stacks");
  if (report.hints.empty()) report.hints.push_back({"List the events.", command_line({"trace", "events", path})});
}

}  // namespace

Report trace_collect_report(const RecordedTrace& recorded) {
  const traces::TraceFacts& facts = recorded.trace.facts;
  Report report = start_trace_report("trace collect", recorded.trace);
  add_trace_command_hints(recorded, report);
  const Json row = {{"output", recorded.trace.path},
                    {"file_bytes", recorded.file_bytes},
                    {"events", facts.events},
                    {"lost_events", facts.lost_events},
                    {"process_ended", recorded.process_ended}};
  report.result.update(row);
  Json& providers = report.result["providers"] = Json::array();
  for (const traces::Provider& provider : recorded.providers) {
    providers.push_back(
        {{"name", provider.name}, {"keywords", format_address(provider.keywords)}, {"level", provider.level}});
  }
  report.records = {{"output", "file_bytes", "events", "lost_events", "process_ended"}, Json::array({row})};
  report.summary =
      fmt::format("Wrote {} ({}): {} in {}, {} lost{}.", recorded.trace.path, format_bytes(recorded.file_bytes),
                  format_count(facts.events, "event"), format_ms(traces::to_ms(facts.duration)),
                  format_count(facts.lost_events), recorded.process_ended ? "; the process has ended" : "");
  report.blocks.emplace_back(Paragraph{report.summary});
  return report;
}

}  // namespace heaproot
