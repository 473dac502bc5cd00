#include <fmt/format.h>

#include <algorithm>

#include "base/cursor.h"
#include "base/text.h"
#include "reports/traces/event_names.h"
#include "reports/traces/trace_report.h"
#include "traces/runtime_payloads.h"
#include "traces/schema_notation.h"

namespace heaproot {
namespace {

struct Compilation {
  traces::Nanoseconds start = 0;
  traces::Nanoseconds time = 0;
  uint64_t thread = 0;
  uint32_t il_bytes = 0;
  traces::MethodCode method;

  std::string_view tier() const { return traces::runtime_labels("Tier")[method.flags >> 7 & 7]; }
};

struct JitState {
  static bool wants(const traces::EventType& type) {
    return type.meaning == traces::Meaning::JitStart || type.meaning == traces::Meaning::MethodLoad;
  }

  void add(const traces::Event& event) {
    // Several threads may compile one method at once, and one compilation may set off another.
    const std::pair key(event.thread, Cursor(event.payload).u64());
    if (event.type->meaning == traces::Meaning::JitStart) {
      begun[key] = {.start = event.time, .thread = event.thread, .il_bytes = Cursor(event.payload, 20).u32()};
      return;
    }
    auto entry = begun.extract(key);
    std::optional<traces::MethodCode> method = traces::read_method(event);
    if (!entry || !method) return;
    entry.mapped().time = event.time - entry.mapped().start;
    entry.mapped().method = std::move(*method);
    done.push_back(std::move(entry.mapped()));
  }

  uint64_t amount() const { return done.size(); }

  std::map<std::pair<uint64_t, uint64_t>, Compilation> begun;
  std::vector<Compilation> done;
};

struct JitTotal {
  uint64_t methods = 0;
  double ms = 0;
  Bytes il_bytes = 0;
  Bytes native_bytes = 0;

  void add(const Compilation& one) {
    ++methods;
    ms += traces::to_ms(one.time);
    il_bytes += one.il_bytes;
    native_bytes += one.method.code.size();
  }
};

ChartFigure jit_chart(const std::vector<Compilation>& done) {
  constexpr size_t kMostPoints = 2000;
  ChartFigure::Line line{"JIT time so far"};
  double sum = 0;
  for (size_t index = 0; index < done.size(); ++index) {
    sum += traces::to_ms(done[index].time);
    if ((done.size() - 1 - index) % (done.size() / kMostPoints + 1) != 0) continue;
    line.x.push_back(traces::to_ms(done[index].start + done[index].time) / 1000);
    line.y.push_back(sum);
  }
  return {"Time spent compiling", "Time", Unit::Seconds, Unit::Milliseconds, false, {std::move(line)}};
}

}  // namespace

Result<Report> trace_jit_report(const TraceInput& input, const QueryOptions& options) {
  HR_TRY(trace, analyse_process<JitState>(input, options.input.work));
  std::vector<Compilation>& done = trace.state.done;
  Report report = start_trace_report("trace jit", trace);
  if (options.figures && !done.empty()) report.figures.emplace_back(jit_chart(done));

  JitTotal total;
  std::map<std::string_view, JitTotal> by_tier;
  for (const Compilation& one : done) {
    total.add(one);
    by_tier[one.tier()].add(one);
  }
  Json tiers = Json::array();
  Table tier_table{{{"Time"}, {"Methods"}, {"Native"}, {"Tier", Table::Content::Text}}};
  for (const auto& [tier, sum] : by_tier) {
    tiers.push_back({{"tier", tier}, {"count", sum.methods}, {"jit_ms", sum.ms}, {"native_bytes", sum.native_bytes}});
    tier_table.rows.push_back(
        {format_ms(sum.ms), format_count(sum.methods), format_bytes(sum.native_bytes), std::string(tier)});
  }

  std::ranges::stable_sort(done, std::greater(), &Compilation::time);
  report.records.columns = {"name", "signature", "tier", "start_ms", "jit_ms", "il_bytes", "native_bytes", "thread"};
  Table table{{{"Time"}, {"At"}, {"IL"}, {"Native"}, {"Tier", Table::Content::Text}, {"Method", Table::Content::Name}}};
  for (const Compilation& one : std::span(done).first(std::min(done.size(), options.top))) {
    const std::string name = respell_event_name(one.method.name);
    report.records.rows.push_back({{"name", name},
                                   {"signature", one.method.signature},
                                   {"tier", one.tier()},
                                   {"start_ms", traces::to_ms(one.start)},
                                   {"jit_ms", traces::to_ms(one.time)},
                                   {"il_bytes", one.il_bytes},
                                   {"native_bytes", one.method.code.size()},
                                   {"thread", one.thread}});
    table.rows.push_back({format_ms(traces::to_ms(one.time)), format_ms(traces::to_ms(one.start)),
                          format_bytes(one.il_bytes), format_bytes(one.method.code.size()), std::string(one.tier()),
                          name});
  }
  report.result.update({{"count", total.methods},
                        {"jit_ms", total.ms},
                        {"il_bytes", total.il_bytes},
                        {"native_bytes", total.native_bytes},
                        {"tiers", std::move(tiers)},
                        {"methods", report.records.rows}});
  if (done.empty()) {
    say_none_recorded("compilations", "jit", report);
    return report;
  }
  report.summary =
      fmt::format("The JIT compiled {} in {}, from {} of IL to {} of code.", format_count(total.methods, "method"),
                  format_ms(total.ms), format_bytes(total.il_bytes), format_bytes(total.native_bytes));
  report.blocks = {Paragraph{report.summary}, std::move(tier_table), std::move(table)};
  if (done.size() > options.top)
    report.blocks.emplace_back(Paragraph{"and " + format_count(done.size() - options.top, "quicker method")});
  return report;
}

}  // namespace heaproot
