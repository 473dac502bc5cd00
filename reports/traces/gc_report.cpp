#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.h"
#include "reports/traces/trace_report.h"
#include "traces/gc_history.h"
#include "traces/schema_notation.h"

namespace heaproot {
namespace {

using Collections = std::vector<const Collection*>;

constexpr size_t kMostChartPoints = 3000;
/// A smaller change of the heap is noise.
constexpr double kSmallestTrendShare = 0.05;

std::string gc_label(std::string_view enumeration, uint32_t value) {
  const std::span labels = traces::runtime_labels(enumeration);
  return value < labels.size() ? std::string(labels[value]) : std::to_string(value);
}

double pause_ms_of(const Collection* collection) { return traces::to_ms(collection->pause.value_or(0)); }
double seconds_of(traces::Nanoseconds time) { return traces::to_ms(time) / 1000; }

/// The `most` with the longest pauses, in time order.
Collections longest_pauses(Collections collections, size_t most) {
  if (collections.size() <= most) return collections;
  std::ranges::stable_sort(collections, std::greater(), pause_ms_of);
  collections.resize(most);
  std::ranges::sort(collections);
  return collections;
}

Json collection_json(const Collection& one) {
  const auto after = [&](size_t generation) { return one.after ? Json((*one.after)[generation]) : Json(); };
  return {{"number", one.number},
          {"generation", one.generation},
          {"reason", gc_label("GcReason", one.reason)},
          {"type", gc_label("GcType", one.type)},
          {"start_ms", traces::to_ms(one.start)},
          {"duration_ms", traces::to_ms(*one.end - one.start)},
          {"pause_ms", one.pause ? Json(pause_ms_of(&one)) : Json()},
          {"before_bytes", one.before ? Json(*one.before) : Json()},
          {"after_bytes", one.after ? Json(one.total_after()) : Json()},
          {"promoted_bytes", one.after ? Json(one.promoted) : Json()},
          {"gen0_bytes", after(0)},
          {"gen1_bytes", after(1)},
          {"gen2_bytes", after(2)},
          {"loh_bytes", after(3)},
          {"poh_bytes", after(4)},
          {"pinned_objects", one.after ? Json(one.pinned_objects) : Json()}};
}

Table add_collections(const Collections& collections, Report& report) {
  report.records.columns = {"number",     "generation",   "reason",      "type",           "start_ms",   "duration_ms",
                            "pause_ms",   "before_bytes", "after_bytes", "promoted_bytes", "gen0_bytes", "gen1_bytes",
                            "gen2_bytes", "loh_bytes",    "poh_bytes",   "pinned_objects"};
  Table table{
      {{"GC"}, {"At"}, {"Gen"}, {"Pause"}, {"Before"}, {"After"}, {"Promoted"}, {"Reason", Table::Content::Text}}};
  for (const Collection* one : collections) {
    report.records.rows.push_back(collection_json(*one));
    table.rows.push_back(
        {std::to_string(one->number), format_ms(traces::to_ms(one->start)), std::to_string(one->generation),
         one->pause ? format_ms(pause_ms_of(one)) : "", one->before ? format_bytes(*one->before) : "",
         one->after ? format_bytes(one->total_after()) : "", one->after ? format_bytes(one->promoted) : "",
         gc_label("GcReason", one->reason) + (one->is_background() ? ", background" : "")});
  }
  report.result["collections"] = report.records.rows;
  return table;
}

Table add_generations(const Collections& collections, Report& report) {
  Table table{{{"Gen"}, {"Collections"}, {"Paused"}, {"Longest"}}};
  Json& list = report.result["generations"] = Json::array();
  for (uint32_t generation = 0; generation <= 2; ++generation) {
    uint64_t count = 0;
    double sum = 0;
    double longest = 0;
    for (const Collection* one : collections) {
      if (one->generation != generation) continue;
      ++count;
      sum += pause_ms_of(one);
      longest = std::max(longest, pause_ms_of(one));
    }
    list.push_back({{"generation", generation}, {"count", count}, {"pause_ms", sum}, {"max_pause_ms", longest}});
    if (count > 0)
      table.rows.push_back({std::to_string(generation), format_count(count), format_ms(sum), format_ms(longest)});
  }
  return table;
}

void add_pauses(std::vector<traces::Nanoseconds> pauses, traces::Nanoseconds duration, Table& facts, Report& report) {
  std::ranges::sort(pauses);
  // By nearest rank, so each is a pause that happened.
  const auto percentile = [&](size_t percent) {
    return pauses.empty() ? 0 : traces::to_ms(pauses[(pauses.size() * percent + 99) / 100 - 1]);
  };
  const double total = std::accumulate(pauses.begin(), pauses.end(), 0.0) / 1e6;
  const double percent = duration > 0 ? 100 * total / traces::to_ms(duration) : 0;
  report.result["pauses"] = {{"count", pauses.size()},   {"total_ms", total},        {"p50_ms", percentile(50)},
                             {"p90_ms", percentile(90)}, {"p99_ms", percentile(99)}, {"max_ms", percentile(100)}};
  report.result["time_in_gc_percent"] = percent;
  facts.rows.push_back({"Time in GC", fmt::format("{:.1f}%: paused for {} of {}", percent, format_ms(total),
                                                  format_ms(traces::to_ms(duration)))});
  facts.rows.push_back(
      {"Pauses", fmt::format("median {}, p90 {}, p99 {}, longest {}", format_ms(percentile(50)),
                             format_ms(percentile(90)), format_ms(percentile(99)), format_ms(percentile(100)))});
}

void add_allocation_rate(const std::optional<AllocatedBytes>& allocated, Table& facts, Report& report) {
  report.result["allocation"] = nullptr;
  if (!allocated || allocated->span <= 0) return;
  const auto rate =
      static_cast<Bytes>(std::min(static_cast<double>(allocated->bytes) / seconds_of(allocated->span), 1e18));
  report.result["allocation"] = {{"bytes", allocated->bytes},
                                 {"span_ms", traces::to_ms(allocated->span)},
                                 {"bytes_per_second", rate},
                                 {"source", allocated->from_ticks ? "ticks" : "heap_sizes"}};
  facts.rows.push_back(
      {"Allocation", fmt::format("~{}/s, ~{} in {}", format_bytes(rate), format_bytes(allocated->bytes),
                                 format_ms(traces::to_ms(allocated->span)))});
}

ChartFigure::Line heap_line(std::string name, const Collections& collections) {
  ChartFigure::Line line{std::move(name)};
  for (const Collection* one : collections) {
    line.x.push_back(seconds_of(one->start));
    line.y.push_back(static_cast<double>(one->total_after()));
  }
  return line;
}

/// Of the least-squares line.
double slope_of(const ChartFigure::Line& line) {
  const double mean = std::accumulate(line.x.begin(), line.x.end(), 0.0) / static_cast<double>(line.x.size());
  double covariance = 0;
  double variance = 0;
  for (size_t index = 0; index < line.x.size(); ++index) {
    covariance += (line.x[index] - mean) * line.y[index];
    variance += (line.x[index] - mean) * (line.x[index] - mean);
  }
  return variance > 0 ? covariance / variance : 0;
}

/// Only after a collection of generation 2 does the heap hold little but what is alive. Returns whether it grows.
bool add_heap_trend(const Collections& full, Table& facts, Report& report) {
  Json& json = report.result["heap_after_gen2"] = nullptr;
  if (full.empty()) return false;
  const ChartFigure::Line line = heap_line("", full);
  const double slope = slope_of(line);
  // The fit must agree with the floors of the first and the last third: garbage and free space only add to a size.
  const size_t third = std::max<size_t>(line.y.size() / 3, 1);
  const double fitted = slope * (line.x.back() - line.x.front());
  const double measured =
      std::ranges::min(std::span(line.y).last(third)) - std::ranges::min(std::span(line.y).first(third));
  const double noise = kSmallestTrendShare * std::ranges::max(line.y);
  std::string trend = std::max(std::abs(fitted), std::abs(measured)) > noise ? "varying" : "steady";
  if (std::min(fitted, measured) > noise) trend = "growing";
  if (std::max(fitted, measured) < -noise) trend = "shrinking";
  if (full.size() < 3) trend = "unknown";
  const int64_t rate = std::llround(std::clamp(slope, -1e18, 1e18));
  json = {{"count", full.size()},
          {"first_bytes", full.front()->total_after()},
          {"last_bytes", full.back()->total_after()},
          {"bytes_per_second", full.size() > 1 ? Json(rate) : Json()},
          {"trend", trend}};
  std::string text = format_bytes(full.back()->total_after());
  if (full.size() > 1) text = format_bytes(full.front()->total_after()) + " -> " + text;
  if (full.size() > 2) text += ", " + trend;
  if (trend == "growing" || trend == "shrinking") text += fmt::format(" ({}/s)", format_bytes_change(rate));
  facts.rows.push_back({"Heap after gen 2", text});
  return trend == "growing";
}

Collections thinned(const Collections& collections) {
  Collections kept;
  for (size_t index = 0; index < collections.size(); index += collections.size() / kMostChartPoints + 1)
    kept.push_back(collections[index]);
  return kept;
}

void add_gc_charts(const Collections& ended, const Collections& sized, const Collections& full, Report& report) {
  ChartFigure heap{"Heap after each collection", "Time", Unit::Seconds, Unit::Size};
  if (!sized.empty()) heap.lines.push_back(heap_line("any generation", thinned(sized)));
  if (!full.empty()) heap.lines.push_back(heap_line("generation 2", thinned(full)));
  if (!heap.lines.empty()) report.figures.emplace_back(std::move(heap));

  ChartFigure pauses{ended.size() > kMostChartPoints ? "The longest pauses" : "Pauses",
                     "Time",
                     Unit::Seconds,
                     Unit::Milliseconds,
                     true,
                     {{"generation 0"}, {"generation 1"}, {"generation 2"}}};
  for (const Collection* one : longest_pauses(ended, kMostChartPoints)) {
    pauses.lines[one->generation].x.push_back(seconds_of(one->start));
    pauses.lines[one->generation].y.push_back(pause_ms_of(one));
  }
  std::erase_if(pauses.lines, [](const ChartFigure::Line& line) { return line.x.empty(); });
  report.figures.emplace_back(std::move(pauses));
}

}  // namespace

Result<Report> trace_gc_report(const TraceInput& input, const QueryOptions& options) {
  HR_TRY(trace, analyse_process<GcHistory>(input, options.input.work, {.ticks_in_order = false}));
  const GcHistory& history = trace.state;
  Collections ended;
  Collections sized;
  Collections full;
  for (const Collection& one : history.collections()) {
    if (one.end) ended.push_back(&one);
    if (one.after) sized.push_back(&one);
    if (one.after && one.generation == 2) full.push_back(&one);
  }

  Report report = start_trace_report("trace gc", trace);
  report.result["count"] = ended.size();
  report.result["unfinished"] = history.collections().size() - ended.size();
  Table facts{{{"", Table::Content::Text}, {"", Table::Content::Text}}, {{"Collections", format_count(ended.size())}}};
  add_pauses(history.pauses(), trace.facts.duration, facts, report);
  add_allocation_rate(history.allocated(trace.facts.duration), facts, report);
  const bool grows = add_heap_trend(full, facts, report);
  Table generations = add_generations(ended, report);
  Table collections = add_collections(longest_pauses(ended, options.top), report);
  if (ended.empty()) {
    say_none_recorded("collections", "gc", report);
    return report;
  }

  report.summary = fmt::format(
      "{} paused the program for {}, {:.1f}% of the trace{}.", format_count(ended.size(), "collection"),
      format_ms(report.result["pauses"]["total_ms"].get<double>()), report.result["time_in_gc_percent"].get<double>(),
      grows ? "; the heap after generation 2 is growing" : "");
  report.blocks = {std::move(facts), std::move(generations)};
  if (ended.size() > options.top)
    report.blocks.emplace_back(Paragraph{fmt::format("The {} with the longest pauses:", format_count(options.top))});
  report.blocks.emplace_back(std::move(collections));
  if (options.figures) add_gc_charts(ended, sized, full, report);
  if (grows) report.hints.push_back({"Find the field that holds the growth.", "heaproot watch -p PID"});
  if (report.result["allocation"].is_object() && report.result["allocation"]["source"] == "ticks")
    report.hints.push_back({"See which code allocates.", command_line({"trace", "alloc", input.path})});
  return report;
}

}  // namespace heaproot
