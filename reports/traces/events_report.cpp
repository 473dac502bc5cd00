#include "reports/traces/events_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "reports/traces/payload_json.h"
#include "reports/traces/trace_report.h"
#include "traces/input/trace_file.h"
#include "traces/start_stop_pairs.h"

namespace heaproot {
namespace {

constexpr size_t kCountsInText = 25;
constexpr size_t kWidestPayload = 300;

/// A provider and a name.
using EventName = std::pair<std::string, std::string>;

struct EventTally {
  uint64_t count = 0;
  /// Of the Stop events that have a Start.
  uint64_t pairs = 0;
  double total_ms = 0;
  double longest_ms = 0;
};

class EventLister final : public traces::EventSink {
 public:
  EventLister(const EventsQuery& query, size_t most) : query_(query), most_(most) {}

  Needs needs() const override { return {.foreign_schemas = true}; }

  bool wants(const traces::EventType& type) override {
    if (query_.filter.matches(type)) listed_types_[&type] = &tallies[{type.provider, type.name}];
    // A Stop that is listed needs its Start, and one that is not must still use up its own.
    return listed_types_.contains(&type) || type.opcode != traces::Opcode::Other;
  }

  void on_event(const traces::Event& event) override {
    const std::optional<traces::Nanoseconds> duration = pairs_.add(event);
    const auto listed = listed_types_.find(event.type);
    const EventFilter& filter = query_.filter;
    if (listed == listed_types_.end() || !filter.matches(event)) return;
    const bool is_shown = matched < most_ && status;
    Json payload = is_shown || !filter.text.empty() ? payload_json(event, query_.show_values) : Json();
    if (!filter.text.empty() && !filter.matches_text(*event.type, payload)) return;

    ++matched;
    EventTally& tally = *listed->second;
    ++tally.count;
    if (duration) {
      ++tally.pairs;
      tally.total_ms += traces::to_ms(*duration);
      tally.longest_ms = std::max(tally.longest_ms, traces::to_ms(*duration));
    }
    if (!is_shown) return;
    const std::string activity = traces::activity_name(event.activity, event.pid);
    Json row = {{"time_ms", traces::to_ms(event.time)},
                {"pid", event.pid},
                {"thread", event.thread},
                {"provider", event.type->provider},
                {"name", event.type->name},
                {"id", event.type->id},
                {"activity", activity.empty() ? Json() : Json(activity)},
                {"duration_ms", duration ? Json(traces::to_ms(*duration)) : Json()}};
    row["payload"] = std::move(payload);
    if (query_.stream != nullptr) {
      status = query_.stream->add(row);
    } else {
      rows.push_back(std::move(row));
    }
  }

  std::map<EventName, EventTally> tallies;
  uint64_t matched = 0;
  Json rows = Json::array();
  Status status;

 private:
  const EventsQuery& query_;
  size_t most_;
  std::unordered_map<const traces::EventType*, EventTally*> listed_types_;
  StartStopPairs pairs_;
};

Table events_table(const Json& rows) {
  using enum Table::Content;
  Table table{{{"ms"}, {"Thread"}, {"Activity", Text}, {"Event", Name}, {"Took"}, {"Payload", Text}}};
  for (const Json& row : rows) {
    std::string payload = payload_text(row["payload"]);
    if (payload.size() > kWidestPayload) payload.replace(kWidestPayload, std::string::npos, "...");
    table.rows.push_back(
        {fmt::format("{:.3f}", row["time_ms"].get<double>()), row["thread"].dump(),
         row["activity"].is_null() ? "" : row["activity"].get<std::string>(), row["name"].get<std::string>(),
         row["duration_ms"].is_null() ? "" : format_ms(row["duration_ms"].get<double>()), std::move(payload)});
  }
  return table;
}

Table add_counts(const std::map<EventName, EventTally>& tallies, Report& report) {
  std::vector<std::pair<EventName, EventTally>> ranked(tallies.begin(), tallies.end());
  std::erase_if(ranked, [](const auto& entry) { return entry.second.count == 0; });
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second.count; });
  Table table{{{"Count"}, {"Mean"}, {"Longest"}, {"Event", Table::Content::Name}, {"Provider", Table::Content::Text}}};
  Json& counts = report.result["counts"] = Json::array();
  for (const auto& [name, tally] : ranked) {
    const bool timed = tally.pairs > 0;
    const double mean = timed ? tally.total_ms / static_cast<double>(tally.pairs) : 0;
    counts.push_back({{"provider", name.first},
                      {"name", name.second},
                      {"count", tally.count},
                      {"mean_duration_ms", timed ? Json(mean) : Json()},
                      {"max_duration_ms", timed ? Json(tally.longest_ms) : Json()}});
    if (table.rows.size() == kCountsInText) continue;
    table.rows.push_back({format_count(tally.count), timed ? format_ms(mean) : "",
                          timed ? format_ms(tally.longest_ms) : "", name.second, name.first});
  }
  if (ranked.size() > kCountsInText)
    table.rows.push_back({"", "", "", "and " + format_count(ranked.size() - kCountsInText, "other kind"), ""});
  return table;
}

}  // namespace

Result<Report> trace_events_report(const std::string& path, const EventsQuery& query, const QueryOptions& options) {
  EventLister lister(query, options.top);
  if (query.stream != nullptr)
    query.stream->set_columns(
        {"time_ms", "pid", "thread", "provider", "name", "id", "activity", "duration_ms", "payload"});
  HR_TRY(facts, traces::read_trace_file(path, lister, options.input.work));
  HR_CHECK(lister.status);

  Report report = start_trace_report("trace events", {facts, query.filter.pid});
  report.summary = fmt::format("{} of {} match.", format_count(lister.matched), format_count(facts.events, "event"));
  report.result["matched"] = lister.matched;
  Table counts = add_counts(lister.tallies, report);
  report.blocks.emplace_back(Paragraph{report.summary});
  if (lister.matched > 0) {
    report.blocks.emplace_back(std::move(counts));
    report.blocks.emplace_back(events_table(lister.rows));
  }
  if (lister.matched > options.top && query.stream == nullptr) {
    report.blocks.emplace_back(Paragraph{"and " + format_count(lister.matched - options.top, "later event")});
    report.hints.push_back({fmt::format("Only the first {} are listed. Narrow the filter, or list all with --top 0 or "
                                        "--format jsonl.",
                                        format_count(options.top)),
                            ""});
  }
  report.result["events"] = std::move(lister.rows);
  return report;
}

}  // namespace heaproot
