#include "reports/traces/counters.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <set>
#include <thread>

#include "base/text.h"
#include "reports/traces/bounded_queue.h"
#include "reports/traces/payload_json.h"
#include "reports/traces/trace_report.h"
#include "traces/nettrace/nettrace_reader.h"

namespace heaproot {
namespace {

/// In a report, which is held in memory. An hour of System.Runtime fits.
constexpr size_t kMostReadingsKept = 100'000;
/// The readings of one interval arrive within moments of each other, and belong in one table.
constexpr std::chrono::milliseconds kGatheringTime(100);

/// By provider. An empty set is all of its counters.
using CounterChoice = std::map<std::string, std::set<std::string>>;

Result<CounterChoice> parse_counter_choice(std::string_view text) {
  CounterChoice choice;
  std::set<std::string>* open = nullptr;
  std::string word;
  for (const char letter : std::string(text) + ',') {
    if (!contains(",[] ", std::string_view(&letter, 1))) {
      word += letter;
      continue;
    }
    if (!word.empty() && open != nullptr) {
      open->insert(word);
    } else if (!word.empty()) {
      std::set<std::string>& counters = choice[word];
      if (letter == '[') open = &counters;
    }
    if (letter == ']') open = nullptr;
    word.clear();
  }
  if (!choice.empty() && open == nullptr) return choice;
  return fail(ErrorCode::Usage, fmt::format("--counters takes Provider or Provider[counter,...], not '{}'", text));
}

class CounterSink final : public traces::EventSink {
 public:
  CounterSink(const CounterChoice& choice, BoundedQueue<Json>& queue) : choice_(choice), queue_(queue) {}

  /// Sorting would hold a reading back until the next one.
  Needs needs() const override { return {.time_order = false}; }
  bool wants(const traces::EventType& type) override { return type.name == "EventCounters"; }

  void on_event(const traces::Event& event) override {
    const Json payload = payload_json(event, false).value("Payload", Json());
    if (!payload.is_object() || !payload.value("Name", Json()).is_string()) return;
    const std::string name = payload["Name"];
    const auto chosen = choice_.find(event.type->provider);
    if (chosen != choice_.end() && !chosen->second.empty() && !chosen->second.contains(name)) return;
    const bool is_sum = payload.contains("Increment");
    const auto text = [&](const char* field) {
      return payload.value(field, Json()).is_string() ? payload[field] : Json("");
    };
    queue_.push({{"time_ms", traces::to_ms(event.time)},
                 {"provider", event.type->provider},
                 {"name", name},
                 {"value", payload.value(is_sum ? "Increment" : "Mean", Json())},
                 {"unit", text("DisplayUnits")},
                 {"kind", is_sum ? "sum" : "mean"},
                 {"interval_s", payload.value("IntervalSec", Json())},
                 {"display_name", text("DisplayName")}});
  }

 private:
  const CounterChoice& choice_;
  BoundedQueue<Json>& queue_;
};

std::string format_reading(const Json& value) {
  if (!value.is_number()) return "";
  const double number = value.get<double>();
  return number >= 1000 && number < 1e18 ? format_count(std::llround(number)) : fmt::format("{:.4g}", number);
}

/// With the latest reading of each counter.
Report readings_table(const std::deque<Json>& readings) {
  std::map<std::pair<std::string, std::string>, const Json*> latest;
  for (const Json& reading : readings) latest[{reading["provider"], reading["name"]}] = &reading;
  Table table{{{fmt::format("At {:.1f} s", readings.back()["time_ms"].get<double>() / 1000), Table::Content::Name},
               {""},
               {"", Table::Content::Text},
               {"", Table::Content::Text}}};
  for (const auto& [name, reading] : latest) {
    std::string unit = (*reading)["unit"];
    if ((*reading)["kind"] == "sum") unit += unit.empty() ? "in the interval" : " in the interval";
    table.rows.push_back({name.second, format_reading((*reading)["value"]), unit, (*reading)["display_name"]});
  }
  return {.command = "trace counters", .blocks = {std::move(table)}};
}

/// Takes the readings from the queue to where they are wanted.
class CounterOutput {
 public:
  CounterOutput(RowStream* stream, const std::function<void(const Report&)>& show) : stream_(stream), show_(show) {}

  Status drain(BoundedQueue<Json>& queue) {
    if (stream_ != nullptr)
      stream_->set_columns({"time_ms", "provider", "name", "value", "unit", "kind", "interval_s", "display_name"});
    for (bool more = true; more;) {
      BoundedQueue<Json>::Batch batch = queue.take();
      if (stream_ == nullptr && !batch.is_last) gather_more(queue, batch);
      more = !batch.is_last;
      HR_CHECK(write(batch));
    }
    return {};
  }

  uint64_t count = 0;
  uint64_t dropped = 0;
  std::deque<Json> kept;
  std::set<std::string> providers_heard;

 private:
  static void gather_more(BoundedQueue<Json>& queue, BoundedQueue<Json>::Batch& batch) {
    std::this_thread::sleep_for(kGatheringTime);
    BoundedQueue<Json>::Batch later = queue.take(false);
    std::ranges::move(later.items, std::back_inserter(batch.items));
    batch.dropped += later.dropped;
    batch.is_last = later.is_last;
  }

  Status write(BoundedQueue<Json>::Batch& batch) {
    count += batch.items.size();
    dropped += batch.dropped;
    if (batch.dropped > 0) {
      show_({.warnings = {{"dropped_readings",
                           fmt::format("dropped {}, because the output was not read in time",
                                       format_count(batch.dropped, "reading")),
                           false}}});
    }
    if (stream_ == nullptr && !batch.items.empty()) show_(readings_table(batch.items));
    for (Json& reading : batch.items) {
      providers_heard.insert(reading["provider"].get<std::string>());
      if (stream_ != nullptr) {
        HR_CHECK(stream_->add(reading));
        continue;
      }
      kept.push_back(std::move(reading));
      if (kept.size() > kMostReadingsKept) kept.pop_front();
    }
    return {};
  }

  RowStream* stream_;
  const std::function<void(const Report&)>& show_;
};

ChartFigure counter_chart(const std::vector<const Json*>& readings) {
  const Json& first = *readings.front();
  const std::string unit = first["unit"];
  ChartFigure::Line line{first["name"]};
  for (const Json* reading : readings) {
    line.x.push_back((*reading)["time_ms"].get<double>() / 1000);
    line.y.push_back((*reading)["value"]);
  }
  return {line.name + (unit.empty() ? "" : " (" + unit + ")"), "Time", Unit::Seconds, Unit::Count, false, {line}};
}

Report counters_report(const CountersQuery& query, const CounterChoice& choice, const traces::TraceFacts& facts,
                       const CounterOutput& output) {
  Report report = start_trace_report("trace counters", {facts, query.session.pid});
  if (output.dropped > 0) {
    report.add_warnings(
        {{"dropped_readings", fmt::format("dropped {} in all", format_count(output.dropped, "reading"))}});
  }
  if (query.stream == nullptr && output.count > output.kept.size()) {
    report.add_warnings(
        {{"readings_not_kept", fmt::format("the report holds only the last {}; --format csv and jsonl have no limit",
                                           format_count(output.kept.size(), "reading"))}});
  }
  for (const auto& [provider, counters] : choice) {
    if (output.providers_heard.contains(provider)) continue;
    report.add_warnings(
        {{"no_readings",
          fmt::format("no reading came from {}: check the spelling, and wait longer than the interval", provider),
          false}});
  }
  report.result.update({{"count", output.count}, {"dropped", output.dropped}, {"readings", output.kept}});
  report.summary = fmt::format("{} in {}, {} dropped.", format_count(output.count, "reading"),
                               format_ms(traces::to_ms(facts.duration)), format_count(output.dropped));
  report.blocks.emplace_back(Paragraph{report.summary});
  std::map<std::pair<std::string, std::string>, std::vector<const Json*>> series;
  for (const Json& reading : output.kept) {
    if (query.figures && reading["value"].is_number())
      series[{reading["provider"], reading["name"]}].push_back(&reading);
  }
  for (const auto& [name, readings] : series) report.figures.emplace_back(counter_chart(readings));
  return report;
}

}  // namespace

Result<Report> watch_counters(const CountersQuery& query, const std::function<void(const Report&)>& show) {
  HR_TRY(choice, parse_counter_choice(query.counters));
  std::atomic<bool> output_ended = false;
  traces::SessionOptions options = query.session;
  options.rundown = false;
  options.buffer = 16 * kMiB;
  options.should_stop = [&] { return output_ended || (query.session.should_stop && query.session.should_stop()); };
  // Counters come at any level, and this one keeps out the source's other events.
  constexpr uint32_t kCritical = 1;
  const std::string interval =
      fmt::format("EventCounterIntervalSec={}", std::chrono::duration<double>(query.interval).count());
  for (const auto& [provider, counters] : choice) options.providers.push_back({provider, 0, kCritical, interval});
  HR_TRY(session, traces::Session::start(std::move(options)));

  BoundedQueue<Json> queue(query.queue_capacity);
  std::future<Result<traces::TraceFacts>> reader = std::async(std::launch::async, [&] {
    const std::unique_ptr<BoundedQueue<Json>, void (*)(BoundedQueue<Json>*)> closer(
        &queue, [](auto* ended) { ended->close(); });
    CounterSink sink(choice, queue);
    return traces::read_nettrace([&](ByteBuffer out) { return session.read(out); }, sink);
  });
  // If the output throws, this stops the reader before its future waits for it.
  const std::unique_ptr<std::atomic<bool>, void (*)(std::atomic<bool>*)> stopper(&output_ended,
                                                                                 [](auto* flag) { *flag = true; });
  CounterOutput output(query.stream, show);
  HR_CHECK(output.drain(queue));
  HR_TRY(facts, reader.get());
  return counters_report(query, choice, facts, output);
}

}  // namespace heaproot
