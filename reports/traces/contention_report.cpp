#include "reports/traces/contention_report.h"

#include <fmt/format.h>

#include "analysis/page.h"
#include "reports/traces/allocating_stacks.h"
#include "reports/traces/stack_exports.h"
#include "reports/traces/trace_report.h"

namespace heaproot {
namespace {

double waited_ms(const Weight& waits) { return static_cast<double>(waits.amount) / 1e6; }

void add_thread_pool(const traces::ContentionHistory::Pool& pool, const ViewOptions& view, Report& report) {
  const bool changed = !pool.workers.empty();
  report.result["thread_pool"] = {{"first_workers", changed ? Json(pool.workers.front().second) : Json()},
                                  {"last_workers", changed ? Json(pool.workers.back().second) : Json()},
                                  {"most_workers", changed ? Json(pool.most_workers) : Json()},
                                  {"starvations", pool.starvations},
                                  {"blockings", pool.blockings}};
  if (!changed) return;
  std::string text = fmt::format("Thread pool  {} -> {}, at most {}", pool.workers.front().second,
                                 format_count(pool.workers.back().second, "worker"), pool.most_workers);
  if (pool.starvations + pool.blockings > 0) {
    text += fmt::format(
        "\nIt added threads {} because it was starved, and {} because tasks were waited for. Something blocks its "
        "threads: await instead.",
        format_count(pool.starvations, "time"), format_count(pool.blockings, "time"));
    report.hints.push_back({"See where they block.", "heaproot threads pid:PID"});
  }
  report.blocks.emplace_back(Paragraph{text});
  if (!view.figures) return;
  ChartFigure chart{"Workers of the thread pool", "Time", Unit::Seconds, Unit::Count, false, {{.name = "workers"}}};
  for (const auto& [time, workers] : pool.workers) {
    chart.lines.front().x.push_back(traces::to_seconds(time));
    chart.lines.front().y.push_back(workers);
  }
  report.figures.emplace_back(std::move(chart));
}

}  // namespace

Report trace_contention_report(const Contention& contention, const ViewOptions& view) {
  Report report = start_trace_report("trace contention", contention.trace);
  report.records.columns = {"name", "id", "count", "total_ms", "max_ms"};
  ItemList list;
  for (const ContendedLock& lock : Page{.limit = view.top}.of(contention.locks)) {
    report.records.rows.push_back(
        {{"name", lock.name},
         {"id", lock.id != 0 ? Json(format_address(lock.id)) : Json()},
         {"count", lock.weight.samples},
         {"total_ms", waited_ms(lock.weight)},
         {"max_ms", traces::to_ms(lock.longest)},
         {"stacks", allocating_stacks_json(lock, contention.names, kStacksOfGroupInJson, StackAmount::Time)}});
    list.items.push_back({.figures = format_ms(waited_ms(lock.weight)),
                          .name = lock.name,
                          .note = fmt::format("{}, the longest {}", format_count(lock.weight.samples, "wait"),
                                              format_ms(traces::to_ms(lock.longest))),
                          .details = allocating_stack_lines(lock, contention.names, kStacksOfGroupInText)});
  }
  report.result.update({{"count", contention.waits.samples},
                        {"total_ms", waited_ms(contention.waits)},
                        {"unfinished", contention.unfinished},
                        {"lock_count", contention.locks.size()},
                        {"locks", report.records.rows}});
  if (contention.locks.empty()) {
    say_none_recorded("waits for locks", "contention", report);
  } else {
    report.summary = fmt::format(
        "Threads waited {} for {}, {} in all{}.", format_count(contention.waits.samples, "time"),
        format_count(contention.locks.size(), "lock"), format_ms(waited_ms(contention.waits)),
        contention.unfinished > 0
            ? fmt::format("; {} had not ended, and count with no time", format_count(contention.unfinished, "wait"))
            : "");
    report.blocks = {Paragraph{report.summary}, std::move(list)};
    if (view.figures)
      report.figures.emplace_back(flame_graph_of_groups("Time waited by call stack", contention.locks, contention.names,
                                                        Unit::Milliseconds, 1e-6));
  }
  add_thread_pool(contention.pool, view, report);
  return report;
}

}  // namespace heaproot
