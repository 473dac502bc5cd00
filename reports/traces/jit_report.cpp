#include "reports/traces/jit_report.h"

#include <fmt/format.h>

#include "base/text.h"
#include "reports/traces/trace_report.h"

namespace heaproot {
namespace {

/// More than a chart is wide in pixels.
constexpr size_t kMostJitChartPoints = 2000;

ChartFigure jit_chart(const std::vector<JitSummary::Progress>& progress) {
  ChartFigure::Line line{"JIT time so far"};
  // The points are evenly spaced and include the last, which is the total.
  const size_t stride = progress.size() / kMostJitChartPoints + 1;
  for (size_t index = (progress.size() - 1) % stride; index < progress.size(); index += stride) {
    line.x.push_back(traces::to_seconds(progress[index].time));
    line.y.push_back(progress[index].total_ms);
  }
  return {"Time spent compiling", "Time", Unit::Seconds, Unit::Milliseconds, false, {std::move(line)}};
}

}  // namespace

Report trace_jit_report(const JitSummary& summary, const ViewOptions& view) {
  Report report = start_trace_report("trace jit", summary.trace);
  Json tiers = Json::array();
  Table tier_table{{{"Time"}, {"Methods"}, {"Native"}, {"Tier", Table::Content::Text}}};
  for (const auto& [tier, sum] : summary.tiers) {
    tiers.push_back({{"tier", tier}, {"count", sum.methods}, {"jit_ms", sum.ms}, {"native_bytes", sum.native_bytes}});
    tier_table.rows.push_back(
        {format_ms(sum.ms), format_count(sum.methods), format_bytes(sum.native_bytes), std::string(tier)});
  }

  report.records.columns = {"name", "signature", "tier", "start_ms", "jit_ms", "il_bytes", "native_bytes", "thread"};
  Table table{{{"Time"}, {"At"}, {"IL"}, {"Native"}, {"Tier", Table::Content::Text}, {"Method", Table::Content::Name}}};
  for (const traces::Compilation& one : summary.slowest) {
    report.records.rows.push_back({{"name", one.method.name},
                                   {"signature", one.method.signature},
                                   {"tier", one.tier()},
                                   {"start_ms", traces::to_ms(one.start)},
                                   {"jit_ms", traces::to_ms(one.duration)},
                                   {"il_bytes", one.il_bytes},
                                   {"native_bytes", one.method.code.size()},
                                   {"thread", one.thread}});
    table.rows.push_back({format_ms(traces::to_ms(one.duration)), format_ms(traces::to_ms(one.start)),
                          format_bytes(one.il_bytes), format_bytes(one.method.code.size()), std::string(one.tier()),
                          one.method.name});
  }
  const JitTotals& total = summary.total;
  report.result.update({{"count", total.methods},
                        {"jit_ms", total.ms},
                        {"il_bytes", total.il_bytes},
                        {"native_bytes", total.native_bytes},
                        {"tiers", std::move(tiers)},
                        {"methods", report.records.rows}});
  if (total.methods == 0) {
    say_none_recorded("compilations", "jit", report);
    return report;
  }
  report.summary =
      fmt::format("The JIT compiled {} in {}, from {} of IL to {} of code.", format_count(total.methods, "method"),
                  format_ms(total.ms), format_bytes(total.il_bytes), format_bytes(total.native_bytes));
  report.blocks = {Paragraph{report.summary}, std::move(tier_table), std::move(table)};
  if (summary.quicker > 0)
    report.blocks.emplace_back(Paragraph{"and " + format_count(summary.quicker, "quicker method")});
  if (view.figures) report.figures.emplace_back(jit_chart(summary.progress));
  return report;
}

}  // namespace heaproot
