#include "monitor/soak_view.h"

#include <fmt/core.h>

#include "base/text.h"
#include "reports/gate/verdict_view.h"

namespace heaproot {

Report soak_report(SoakAnswer answer, const ViewOptions& options) {
  Report report = gate_report("soak", std::move(answer.gate), options);
  report.result["snapshots"] = answer.snapshots;
  report.result["pause_ms"] = answer.longest_pause_ms;
  if (!answer.snapshots.empty())
    report.blocks.emplace_back(Paragraph{kept_snapshots_sentence(answer.snapshots.size(), answer.folder)});
  if (answer.trace.empty()) return report;
  report.result["trace"] = answer.trace;
  report.hints.insert(
      report.hints.begin(),
      {"See which code allocated the growth.",
       command_line({"diff", answer.snapshots.front(), answer.snapshots.back(), "--trace", answer.trace})});
  return report;
}

std::string kept_snapshots_sentence(size_t count, const std::string& folder) {
  return fmt::format("Kept {} in {}.", format_count(count, "snapshot"), folder);
}

}  // namespace heaproot
