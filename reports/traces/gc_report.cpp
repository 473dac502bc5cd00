#include "reports/traces/gc_report.h"

#include <fmt/format.h>

#include "base/text.h"
#include "reports/traces/trace_report.h"
#include "traces/schema_notation.h"

namespace heaproot {
namespace {

using traces::Collection;
using HeapCourse = FullCollectionSizes::Course;

/// More than a chart is wide in pixels.
constexpr size_t kMostGcChartPoints = 3000;

std::string gc_label(std::string_view enumeration, uint32_t value) {
  const std::span labels = traces::runtime_labels(enumeration);
  return value < labels.size() ? std::string(labels[value]) : std::to_string(value);
}

std::string_view course_name(HeapCourse course) {
  switch (course) {
    case HeapCourse::Steady: return "steady";
    case HeapCourse::Varying: return "varying";
    case HeapCourse::Growing: return "growing";
    case HeapCourse::Shrinking: return "shrinking";
    case HeapCourse::Unknown: break;
  }
  return "unknown";
}

Json collection_json(const Collection& one) {
  const auto after = [&](size_t generation) { return one.after ? Json((*one.after)[generation]) : Json(); };
  return {{"number", one.number},
          {"generation", one.generation},
          {"reason", gc_label("GcReason", one.reason)},
          {"type", gc_label("GcType", one.type)},
          {"start_ms", traces::to_ms(one.start)},
          {"duration_ms", traces::to_ms(*one.end - one.start)},
          {"pause_ms", one.pause ? Json(one.pause_ms()) : Json()},
          {"before_bytes", one.before ? Json(*one.before) : Json()},
          {"after_bytes", one.after ? Json(one.total_after()) : Json()},
          {"promoted_bytes", one.after ? Json(one.promoted) : Json()},
          {"gen0_bytes", after(0)},
          {"gen1_bytes", after(1)},
          {"gen2_bytes", after(2)},
          {"loh_bytes", after(traces::kLargeObjectHeap)},
          {"poh_bytes", after(traces::kPinnedObjectHeap)},
          {"pinned_objects", one.after ? Json(one.pinned_objects) : Json()}};
}

Table add_collections(const std::vector<Collection>& collections, Report& report) {
  report.records.columns = {"number",     "generation",   "reason",      "type",           "start_ms",   "duration_ms",
                            "pause_ms",   "before_bytes", "after_bytes", "promoted_bytes", "gen0_bytes", "gen1_bytes",
                            "gen2_bytes", "loh_bytes",    "poh_bytes",   "pinned_objects"};
  Table table{
      {{"GC"}, {"At"}, {"Gen"}, {"Pause"}, {"Before"}, {"After"}, {"Promoted"}, {"Reason", Table::Content::Text}}};
  for (const Collection& one : collections) {
    report.records.rows.push_back(collection_json(one));
    table.rows.push_back({std::to_string(one.number), format_ms(traces::to_ms(one.start)),
                          std::to_string(one.generation), one.pause ? format_ms(one.pause_ms()) : "",
                          one.before ? format_bytes(*one.before) : "", one.after ? format_bytes(one.total_after()) : "",
                          one.after ? format_bytes(one.promoted) : "",
                          gc_label("GcReason", one.reason) + (one.is_background() ? ", background" : "")});
  }
  report.result["collections"] = report.records.rows;
  return table;
}

Table add_generations(const GcSummary& summary, Report& report) {
  Table table{{{"Gen"}, {"Collections"}, {"Paused"}, {"Longest"}}};
  Json& list = report.result["generations"] = Json::array();
  for (size_t generation = 0; generation < summary.generations.size(); ++generation) {
    const GenerationPauses& pauses = summary.generations[generation];
    list.push_back({{"generation", generation},
                    {"count", pauses.collections},
                    {"pause_ms", pauses.total_ms},
                    {"max_pause_ms", pauses.longest_ms}});
    if (pauses.collections == 0) continue;
    table.rows.push_back({std::to_string(generation), format_count(pauses.collections), format_ms(pauses.total_ms),
                          format_ms(pauses.longest_ms)});
  }
  return table;
}

void add_pauses(const PauseStatistics& pauses, traces::Nanoseconds duration, Table& facts, Report& report) {
  report.result["pauses"] = {{"count", pauses.count},   {"total_ms", pauses.total_ms}, {"p50_ms", pauses.median_ms},
                             {"p90_ms", pauses.p90_ms}, {"p99_ms", pauses.p99_ms},     {"max_ms", pauses.longest_ms}};
  report.result["time_in_gc_percent"] = pauses.percent_of_trace;
  facts.rows.push_back({"Time in GC", fmt::format("{:.1f}%: paused for {} of {}", pauses.percent_of_trace,
                                                  format_ms(pauses.total_ms), format_ms(traces::to_ms(duration)))});
  facts.rows.push_back(
      {"Pauses", fmt::format("median {}, p90 {}, p99 {}, longest {}", format_ms(pauses.median_ms),
                             format_ms(pauses.p90_ms), format_ms(pauses.p99_ms), format_ms(pauses.longest_ms))});
}

void add_allocation_rate(const std::optional<AllocationRate>& rate, Table& facts, Report& report) {
  Json& json = report.result["allocation"] = nullptr;
  if (!rate) return;
  const traces::AllocatedBytes& allocated = rate->allocated;
  json = {{"bytes", allocated.bytes},
          {"span_ms", traces::to_ms(allocated.span)},
          {"bytes_per_second", rate->bytes_per_second},
          {"source", allocated.from_ticks ? "ticks" : "heap_sizes"}};
  facts.rows.push_back(
      {"Allocation", fmt::format("~{}/s, ~{} in {}", format_bytes(rate->bytes_per_second),
                                 format_bytes(allocated.bytes), format_ms(traces::to_ms(allocated.span)))});
}

void add_full_collection_sizes(const std::optional<FullCollectionSizes>& full, Table& facts, Report& report) {
  Json& json = report.result["heap_after_gen2"] = nullptr;
  if (!full) return;
  json = {{"count", full->collections},
          {"first_bytes", full->first},
          {"last_bytes", full->last},
          {"bytes_per_second", full->bytes_per_second ? Json(*full->bytes_per_second) : Json()},
          {"trend", course_name(full->course)}};
  std::string text = format_bytes(full->last);
  if (full->collections > 1) text = format_bytes(full->first) + " -> " + text;
  if (full->course != HeapCourse::Unknown) text += fmt::format(", {}", course_name(full->course));
  if (full->course == HeapCourse::Growing || full->course == HeapCourse::Shrinking)
    text += fmt::format(" ({}/s)", format_bytes_change(full->bytes_per_second.value_or(0)));
  facts.rows.push_back({"Heap after gen 2", text});
}

/// Of evenly spaced collections, if there are too many to draw.
ChartFigure::Line heap_size_line(std::string name, const std::vector<const Collection*>& collections) {
  ChartFigure::Line line{std::move(name)};
  for (size_t index = 0; index < collections.size(); index += collections.size() / kMostGcChartPoints + 1) {
    line.x.push_back(traces::to_seconds(collections[index]->start));
    line.y.push_back(static_cast<double>(collections[index]->total_after()));
  }
  return line;
}

void add_heap_size_chart(const std::vector<Collection>& collections, Report& report) {
  std::vector<const Collection*> sized;
  std::vector<const Collection*> full;
  for (const Collection& one : collections) {
    if (one.after) sized.push_back(&one);
    if (one.after && one.is_full()) full.push_back(&one);
  }
  if (sized.empty()) return;
  ChartFigure chart{"Heap after each collection", "Time", Unit::Seconds, Unit::Size};
  chart.lines.push_back(heap_size_line("any generation", sized));
  if (!full.empty()) chart.lines.push_back(heap_size_line("generation 2", full));
  report.figures.emplace_back(std::move(chart));
}

ChartFigure pause_chart(const std::vector<Collection>& collections) {
  ChartFigure chart{collections.size() > kMostGcChartPoints ? "The longest pauses" : "Pauses",
                    "Time",
                    Unit::Seconds,
                    Unit::Milliseconds,
                    true,
                    {{"generation 0"}, {"generation 1"}, {"generation 2"}}};
  for (const Collection& one : longest_pauses(collections, {.limit = kMostGcChartPoints})) {
    chart.lines[one.generation].x.push_back(traces::to_seconds(one.start));
    chart.lines[one.generation].y.push_back(one.pause_ms());
  }
  std::erase_if(chart.lines, [](const ChartFigure::Line& line) { return line.x.empty(); });
  return chart;
}

}  // namespace

Report trace_gc_report(const GcSummary& summary, const ViewOptions& view) {
  const size_t count = summary.collections.size();
  Report report = start_trace_report("trace gc", summary.trace);
  report.result["count"] = count;
  report.result["unfinished"] = summary.unfinished;
  Table facts{{{"", Table::Content::Text}, {"", Table::Content::Text}}, {{"Collections", format_count(count)}}};
  add_pauses(summary.pauses, summary.trace.facts.duration, facts, report);
  add_allocation_rate(summary.allocation, facts, report);
  add_full_collection_sizes(summary.after_full_collections, facts, report);
  Table generations = add_generations(summary, report);
  Table collections = add_collections(summary.longest, report);
  if (count == 0) {
    say_none_recorded("collections", "gc", report);
    return report;
  }

  const bool grows = summary.after_full_collections && summary.after_full_collections->course == HeapCourse::Growing;
  report.summary =
      fmt::format("{} paused the program for {}, {:.1f}% of the trace{}.", format_count(count, "collection"),
                  format_ms(summary.pauses.total_ms), summary.pauses.percent_of_trace,
                  grows ? "; the heap after generation 2 is growing" : "");
  report.blocks = {std::move(facts), std::move(generations)};
  if (summary.longest.size() < count) {
    report.blocks.emplace_back(
        Paragraph{fmt::format("The {} with the longest pauses:", format_count(summary.longest.size()))});
  }
  report.blocks.emplace_back(std::move(collections));
  if (view.figures) {
    add_heap_size_chart(summary.collections, report);
    report.figures.emplace_back(pause_chart(summary.collections));
  }
  if (grows) report.hints.push_back({"Find the field that holds the growth.", "heaproot watch -p PID"});
  if (summary.allocation && summary.allocation->allocated.from_ticks)
    report.hints.push_back({"See which code allocates.", command_line({"trace", "alloc", summary.trace.path})});
  return report;
}

}  // namespace heaproot
