#include "monitor/watch_view.h"

#include <fmt/chrono.h>

#include "base/text.h"
#include "reports/native/account_view.h"
#include "reports/queries/diff_view.h"
#include "reports/queries/growth_root_view.h"
#include "reports/queries/snapshot_view.h"

namespace heaproot {
namespace {

std::string_view trigger_name(WatchTrigger trigger) {
  return trigger == WatchTrigger::Start ? "start" : trigger == WatchTrigger::Interval ? "interval" : "threshold";
}

std::string_view end_name(WatchEnd end) {
  return end == WatchEnd::Count ? "count" : end == WatchEnd::Interrupt ? "interrupt" : "exit";
}

}  // namespace

Report watch_update(const WatchAnswer& so_far, const ViewOptions& options) {
  const WatchedSnapshot& latest = so_far.kept.back();
  Report update{.warnings = latest.written.warnings};
  if (so_far.diff) update.blocks = diff_report(*so_far.diff, {.full_paths = options.full_paths}).blocks;
  update.blocks.emplace(update.blocks.begin(),
                        Paragraph{fmt::format("{:%H:%M:%S} UTC, {}. {}", fmt::gmtime(latest.taken_at),
                                              trigger_name(latest.trigger), snapshot_sentence(latest.written))});
  return update;
}

Report watch_failure(const Error& error) {
  Report update{.blocks = {Paragraph{"No snapshot this time."}}};
  update.add_warnings({{"snapshot_failed", error.message, false, error.hints}});
  return update;
}

Report watch_report(const WatchAnswer& answer) {
  Report report{.command = "watch", .records = {{"output", "trigger", "objects", "bytes", "pause_ms"}}};
  for (const WatchedSnapshot& snapshot : answer.kept)
    report.records.rows.emplace_back(snapshot_json(snapshot.written))["trigger"] = trigger_name(snapshot.trigger);
  report.summary = fmt::format("Took {} of process {} and kept {}{}.", format_count(answer.taken, "snapshot"),
                               answer.pid, answer.kept.size(), answer.process_lives ? "" : "; the process has ended");
  report.result = {{"ended_by", end_name(answer.ended_by)},
                   {"taken", answer.taken},
                   {"failed", answer.failed},
                   {"snapshots", report.records.rows},
                   {"growth_roots", Json::array()},
                   {"memory", answer.diff ? memory_json(answer.diff->memory) : Json()}};
  report.blocks.emplace_back(Paragraph{report.summary});
  if (!answer.diff) return report;
  for (const GrowthRoot& root : answer.diff->diff.growth)
    report.result["growth_roots"].push_back(growth_root_json(root));
  if (answer.diff->memory) report.blocks.emplace(report.blocks.begin(), Paragraph{process_line(*answer.diff->memory)});
  report.add_warnings(answer.diff->warnings);
  std::vector<std::string> arguments = {"diff"};
  for (const WatchedSnapshot& snapshot : answer.kept) arguments.push_back(snapshot.written.output);
  report.hints.push_back({"Compare them again.", command_line(arguments)});
  return report;
}

}  // namespace heaproot
