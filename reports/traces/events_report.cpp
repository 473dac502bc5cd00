#include "reports/traces/events_report.h"

#include <fmt/format.h>

#include "base/text.h"
#include "reports/traces/payload_json.h"
#include "reports/traces/trace_report.h"

namespace heaproot {
namespace {

/// Half a screen, which leaves room for the events.
constexpr size_t kEventKindsInText = 25;
/// A payload can have 64 KB. The JSON has all of it.
constexpr size_t kWidestPayload = 300;

Json event_json(const ListedEvent& listed, const std::string& activity) {
  const traces::Event& event = *listed.event;
  Json row = {{"time_ms", traces::to_ms(event.time)},
              {"pid", event.pid},
              {"thread", event.thread},
              {"provider", event.type->provider},
              {"name", event.type->name},
              {"id", event.type->id},
              {"activity", activity.empty() ? Json() : Json(activity)},
              {"duration_ms", listed.duration ? Json(traces::to_ms(*listed.duration)) : Json()}};
  row["payload"] = payload_json(listed.fields);
  return row;
}

std::vector<std::string> event_cells(const ListedEvent& listed, const std::string& activity) {
  const traces::Event& event = *listed.event;
  std::string payload = payload_text(listed.fields);
  if (payload.size() > kWidestPayload) payload.replace(kWidestPayload, std::string::npos, "...");
  return {fmt::format("{:.3f}", traces::to_ms(event.time)),
          std::to_string(event.thread),
          activity,
          event.type->name,
          listed.duration ? format_ms(traces::to_ms(*listed.duration)) : "",
          std::move(payload)};
}

Json event_kinds_json(const std::vector<EventKindCount>& kinds) {
  Json list = Json::array();
  for (const EventKindCount& kind : kinds) {
    list.push_back({{"provider", kind.provider},
                    {"name", kind.name},
                    {"count", kind.count},
                    {"mean_duration_ms", kind.timed > 0 ? Json(kind.mean_ms()) : Json()},
                    {"max_duration_ms", kind.timed > 0 ? Json(kind.longest_ms) : Json()}});
  }
  return list;
}

Table event_kinds_table(const std::vector<EventKindCount>& kinds) {
  Table table{{{"Count"}, {"Mean"}, {"Longest"}, {"Event", Table::Content::Name}, {"Provider", Table::Content::Text}}};
  for (const EventKindCount& kind : Page{.limit = kEventKindsInText}.of(kinds)) {
    table.rows.push_back({format_count(kind.count), kind.timed > 0 ? format_ms(kind.mean_ms()) : "",
                          kind.timed > 0 ? format_ms(kind.longest_ms) : "", kind.name, kind.provider});
  }
  if (kinds.size() > kEventKindsInText)
    table.add_sum({"", "", "", "and " + format_count(kinds.size() - kEventKindsInText, "other kind"), ""});
  return table;
}

}  // namespace

EventsView::EventsView(RowStream* stream) : stream_(stream) {
  using enum Table::Content;
  table_.columns = {{"ms"}, {"Thread"}, {"Activity", Text}, {"Event", Name}, {"Took"}, {"Payload", Text}};
  if (stream_ != nullptr)
    stream_->set_columns({"time_ms", "pid", "thread", "provider", "name", "id", "activity", "duration_ms", "payload"});
}

Status EventsView::add(const ListedEvent& listed) {
  const std::string activity = traces::activity_name(listed.event->activity, listed.event->pid);
  if (stream_ != nullptr) return stream_->add(event_json(listed, activity));
  rows_.push_back(event_json(listed, activity));
  table_.rows.push_back(event_cells(listed, activity));
  return {};
}

Report EventsView::finish(const EventCounts& counts) {
  Report report = start_trace_report("trace events", counts.trace);
  report.summary =
      fmt::format("{} of {} match.", format_count(counts.matched), format_count(counts.trace.facts.events, "event"));
  report.result["matched"] = counts.matched;
  report.result["counts"] = event_kinds_json(counts.kinds);
  report.result["events"] = std::move(rows_);
  report.blocks.emplace_back(Paragraph{report.summary});
  if (counts.matched == 0) return report;

  report.blocks.emplace_back(event_kinds_table(counts.kinds));
  report.blocks.emplace_back(std::move(table_));
  if (counts.later > 0 && stream_ == nullptr) {
    report.blocks.emplace_back(Paragraph{"and " + format_count(counts.later, "later event")});
    report.hints.push_back({fmt::format("Only the first {} are listed. Narrow the filter, or list all with --top 0 or "
                                        "--format jsonl.",
                                        format_count(counts.matched - counts.later)),
                            ""});
  }
  return report;
}

}  // namespace heaproot
