#include "reports/traces/counters_report.h"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "base/text.h"
#include "reports/traces/payload_json.h"
#include "reports/traces/trace_report.h"

namespace heaproot {
namespace {

/// A provider and a counter's name.
using CounterKey = std::pair<std::string, std::string>;

constexpr std::array kReadingKinds = {"mean", "sum", "last", "percentile"};

std::string tagged_name(const CounterReading& reading) {
  return reading.tags.empty() ? reading.name : fmt::format("{}[{}]", reading.name, reading.tags);
}

std::string format_reading(std::optional<double> number) {
  // Between these a reading is written whole: four digits would give it an exponent, and it fits in 64 bits.
  constexpr double kSmallestWhole = 1000;
  constexpr double kLargestWhole = 1e18;
  if (!number) return "";
  if (*number >= kSmallestWhole && *number < kLargestWhole) return format_count(std::llround(*number));
  return fmt::format("{:.4g}", *number);
}

/// One for each counter that has numbers.
std::map<CounterKey, ChartFigure> counter_charts(const std::deque<CounterReading>& readings) {
  std::map<CounterKey, ChartFigure> charts;
  for (const CounterReading& reading : readings) {
    const std::optional<double> number = reading.number();
    if (!number) continue;
    ChartFigure& chart = charts[{reading.provider, tagged_name(reading)}];
    if (chart.lines.empty()) {
      chart = {tagged_name(reading) + (reading.unit.empty() ? "" : " (" + reading.unit + ")"), "Time", Unit::Seconds,
               Unit::Count};
      chart.lines.push_back({.name = reading.name});
    }
    chart.lines.front().x.push_back(traces::to_seconds(reading.time));
    chart.lines.front().y.push_back(*number);
  }
  return charts;
}

Warnings counter_warnings(const CounterHistory& history) {
  Warnings warnings;
  if (history.dropped > 0)
    warnings.push_back(
        {"dropped_readings", fmt::format("dropped {} in all", format_count(history.dropped, "reading"))});
  if (history.forgotten > 0) {
    warnings.push_back(
        {"readings_not_kept", fmt::format("the report holds only the last {}; --format csv and jsonl have no limit",
                                          format_count(history.kept.size(), "reading"))});
  }
  for (const std::string& provider : history.silent_providers) {
    warnings.push_back(
        {"no_readings",
         fmt::format("no reading came from {}: check the spelling, and wait longer than the interval", provider),
         false});
  }
  return warnings;
}

}  // namespace

std::vector<std::string> counter_reading_columns() {
  return {"time_ms", "provider", "name", "value", "unit", "kind", "interval_s", "display_name", "tags"};
}

Json counter_reading_json(const CounterReading& reading) {
  return {{"time_ms", traces::to_ms(reading.time)},
          {"provider", reading.provider},
          {"name", reading.name},
          {"value", reading.value ? payload_value_json(*reading.value) : Json()},
          {"unit", reading.unit},
          {"kind", kReadingKinds[static_cast<size_t>(reading.kind)]},
          {"interval_s", reading.interval_seconds ? payload_value_json(*reading.interval_seconds) : Json()},
          {"display_name", reading.display_name},
          {"tags", reading.tags}};
}

Report latest_readings_report(const std::deque<CounterReading>& readings) {
  std::map<CounterKey, const CounterReading*> latest;
  for (const CounterReading& reading : readings) latest[{reading.provider, tagged_name(reading)}] = &reading;
  Table table{{{fmt::format("At {:.1f} s", traces::to_seconds(readings.back().time)), Table::Content::Name},
               {""},
               {"", Table::Content::Text},
               {"", Table::Content::Text}}};
  for (const auto& [key, reading] : latest) {
    std::string unit = reading->unit;
    if (reading->kind == CounterReading::Kind::Sum) unit += unit.empty() ? "in the interval" : " in the interval";
    table.rows.push_back({tagged_name(*reading), format_reading(reading->number()), unit, reading->display_name});
  }
  return {.command = "trace counters", .blocks = {std::move(table)}};
}

Report dropped_readings_report(uint64_t dropped) {
  return {.warnings = {
              {"dropped_readings",
               fmt::format("dropped {}, because the output was not read in time", format_count(dropped, "reading")),
               false}}};
}

Report trace_counters_report(const CounterHistory& history, const ViewOptions& view) {
  Report report = start_trace_report("trace counters", history.trace);
  report.add_warnings(counter_warnings(history));
  Json readings = Json::array();
  for (const CounterReading& reading : history.kept) readings.push_back(counter_reading_json(reading));
  report.result.update({{"count", history.count}, {"dropped", history.dropped}});
  report.result["readings"] = std::move(readings);
  report.summary = fmt::format("{} in {}, {} dropped.", format_count(history.count, "reading"),
                               format_ms(traces::to_ms(history.trace.facts.duration)), format_count(history.dropped));
  report.blocks.emplace_back(Paragraph{report.summary});
  if (view.figures) {
    for (auto& [key, chart] : counter_charts(history.kept)) report.figures.emplace_back(std::move(chart));
  }
  return report;
}

}  // namespace heaproot
