#include "reports/traces/requests_report.h"

#include <fmt/format.h>

#include "analysis/page.h"
#include "reports/traces/allocating_stacks.h"
#include "reports/traces/stack_exports.h"
#include "reports/traces/trace_report.h"

namespace heaproot {
namespace {

using traces::RequestState;
using traces::to_ms;

struct StateWords {
  std::string_view code;
  std::string_view text;
};
constexpr std::array<StateWords, traces::kRequestStates> kStateWords = {{{"gc", "paused by the GC"},
                                                                         {"lock", "waiting for locks"},
                                                                         {"database", "in database calls"},
                                                                         {"http", "in HTTP calls"},
                                                                         {"running", "running"},
                                                                         {"waiting", "waiting otherwise"}}};

constexpr size_t kDetailsInJson = 5;
constexpr size_t kSlowestInText = 5;
constexpr uint64_t kFewestTellingSamples = 5;
constexpr size_t kMostTimelines = 20;
constexpr size_t kLongestCallText = 100;
/// Of a route's time: less than this gets no line.
constexpr double kNotableShare = 0.02;

const StateWords& state_words(RequestState state) { return kStateWords[static_cast<size_t>(state)]; }

Json time_json(const traces::RequestCosts& costs) {
  Json time = Json::object();
  for (size_t state = 0; state < kStateWords.size(); ++state)
    time[fmt::format("{}_ms", kStateWords[state].code)] = to_ms(costs.time[state]);
  return time;
}

/// "71% in database calls, 24% running".
std::string time_text(const traces::RequestCosts& costs, traces::Nanoseconds total) {
  std::multimap<traces::Nanoseconds, std::string_view, std::greater<>> ranked;
  for (size_t state = 0; state < kStateWords.size(); ++state)
    ranked.emplace(costs.time[state], kStateWords[state].text);
  std::vector<std::string> parts;
  for (const auto& [time, words] : ranked) {
    if (to_ms(time) > kNotableShare * to_ms(total))
      parts.push_back(fmt::format("{} {}", format_share(to_ms(time), to_ms(total)), words));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

struct OutgoingCall {
  RequestState kind;
  std::string text;
  Weight weight;
};

/// The longest first. Without values, there is one for each kind.
std::vector<OutgoingCall> outgoing_calls(const traces::RequestCosts& costs, bool show_values) {
  std::map<std::pair<RequestState, std::string>, Weight> merged;
  for (const auto& [call, weight] : costs.calls) merged[{call.first, show_values ? call.second : ""}] += weight;
  std::vector<OutgoingCall> calls;
  for (const auto& [call, weight] : merged) calls.push_back({call.first, call.second, weight});
  sort_heaviest_first(calls);
  calls.resize(std::min(calls.size(), kDetailsInJson));
  return calls;
}

Json route_json(const RouteSummary& route, const FrameNames& names, bool show_values) {
  const auto& [durations, costs] = route.totals;
  Json allocations = Json::array();
  for (const AllocatedType& type : Page{.limit = kDetailsInJson}.of(route.allocations))
    allocations.push_back({{"type", type.name},
                           {"bytes", type.weight.amount},
                           {"stacks", allocating_stacks_json(type, names, kDetailsInJson)}});
  Json calls = Json::array();
  for (const OutgoingCall& call : outgoing_calls(costs, show_values)) {
    calls.push_back({{"kind", state_words(call.kind).code},
                     {"text", call.text.empty() ? Json() : Json(call.text)},
                     {"count", call.weight.samples},
                     {"total_ms", static_cast<double>(call.weight.amount) / 1e6}});
  }
  return {{"route", route.route},
          {"count", durations.count()},
          {"total_ms", to_ms(route.total_time)},
          {"p50_ms", to_ms(durations.percentile(0.5))},
          {"p90_ms", to_ms(durations.percentile(0.9))},
          {"p99_ms", to_ms(durations.percentile(0.99))},
          {"max_ms", to_ms(durations.longest())},
          {"allocated_bytes", costs.allocated()},
          {"time", time_json(costs)},
          {"calls", std::move(calls)},
          {"lock_stacks", allocating_stacks_json(route.lock_waits, names, kDetailsInJson, StackAmount::Time)},
          {"allocations", std::move(allocations)}};
}

Item route_item(const RouteSummary& route, const FrameNames& names, bool show_values) {
  const auto& [durations, costs] = route.totals;
  const auto at = [&summary = durations](double share) { return format_ms(to_ms(summary.percentile(share))); };
  const auto is_notable = [&](const Weight& time) {
    return static_cast<double>(time.amount) > kNotableShare * static_cast<double>(route.total_time);
  };
  const auto method_of = [&](const ProfileGroup& group) {
    return names[group.stacks.front().frames[group.stacks.front().blamed]];
  };
  Item item{.figures = format_ms(to_ms(route.total_time)),
            .name = route.route,
            .note = fmt::format("{}; median {}, p90 {}, p99 {}", format_count(durations.count(), "request"), at(0.5),
                                at(0.9), at(0.99)),
            .finding = time_text(costs, route.total_time)};
  for (const OutgoingCall& call : outgoing_calls(costs, show_values)) {
    if (!is_notable(call.weight)) break;
    item.details.push_back(
        fmt::format("{} of {} each{}{}",
                    format_count(call.weight.samples, call.kind == RequestState::Http ? "HTTP call" : "database call"),
                    format_ms(static_cast<double>(call.weight.amount) / static_cast<double>(call.weight.samples) / 1e6),
                    call.text.empty() ? "" : ": ", printable(call.text.substr(0, kLongestCallText))));
  }
  if (is_notable(route.lock_waits.weight)) item.details.push_back("waits for a lock in " + method_of(route.lock_waits));
  if (!route.allocations.empty() && route.allocations.front().weight.samples >= kFewestTellingSamples) {
    const AllocatedType& most = route.allocations.front();
    item.details.push_back(fmt::format("allocates ~{} each, most of all {} in {}",
                                       format_bytes(costs.allocated() / durations.count()), most.name,
                                       method_of(most)));
  }
  return item;
}

void add_slowest(const RequestSummary& summary, bool show_values, const ViewOptions& view, Report& report) {
  Json& rows = report.result["requests"] = Json::array();
  Table table{{{"Slowest"},
               {"At"},
               {"Id", Table::Content::Text},
               {"Request", Table::Content::Name},
               {"Time", Table::Content::Text}}};
  TimelineFigure figure{"The slowest requests"};
  for (const StateWords& words : kStateWords) figure.kinds.emplace_back(words.text);
  for (const traces::TracedRequest& request : summary.slowest) {
    rows.push_back({{"id", request.id},
                    {"route", request.route},
                    {"url", show_values ? Json(request.url.substr(request.url.find(' ') + 1)) : Json()},
                    {"start_ms", to_ms(request.start)},
                    {"duration_ms", to_ms(request.duration)},
                    {"allocated_bytes", request.costs.allocated()},
                    {"time", time_json(request.costs)}});
    const std::string& name = show_values ? request.url : request.route;
    if (table.rows.size() < kSlowestInText)
      table.rows.push_back({format_ms(to_ms(request.duration)), format_ms(to_ms(request.start)), request.id, name,
                            time_text(request.costs, request.duration)});
    if (!view.figures || figure.lanes.size() == kMostTimelines) continue;
    figure.lanes.push_back({fmt::format("{}  {}  {}", format_ms(to_ms(request.duration)), name, request.id)});
    for (const traces::TracedRequest::Span& span : request.timeline)
      figure.lanes.back().spans.push_back({static_cast<size_t>(span.state), to_ms(span.end - request.start)});
  }
  if (!table.rows.empty()) report.blocks.emplace_back(std::move(table));
  if (!figure.lanes.empty()) report.figures.emplace_back(std::move(figure));
}

}  // namespace

Report trace_requests_report(const RequestSummary& summary, bool show_values, const ViewOptions& view) {
  Report report = start_trace_report("trace requests", summary.trace);
  report.records.columns = {"route", "count", "total_ms", "p50_ms", "p90_ms", "p99_ms", "max_ms", "allocated_bytes"};
  uint64_t count = 0;
  for (const RouteSummary& route : summary.routes) count += route.totals.durations.count();
  ItemList list;
  for (const RouteSummary& route : Page{.limit = view.top}.of(summary.routes)) {
    report.records.rows.push_back(route_json(route, summary.names, show_values));
    list.items.push_back(route_item(route, summary.names, show_values));
  }
  report.result.update({{"count", count},
                        {"unfinished", summary.unfinished},
                        {"route_count", summary.routes.size()},
                        {"routes", report.records.rows}});
  if (summary.has_requests) {
    report.summary = fmt::format(
        "{} on {} in {}{}.", format_count(count, "request"), format_count(summary.routes.size(), "route"),
        format_ms(to_ms(summary.trace.facts.duration)),
        summary.unfinished > 0 ? fmt::format("; {} more had not ended", format_count(summary.unfinished)) : "");
    report.blocks = {Paragraph{report.summary}};
    if (count > 0) report.blocks.emplace_back(std::move(list));
  } else {
    say_none_recorded("requests of ASP.NET Core", "requests", report);
  }
  add_slowest(summary, show_values, view, report);
  if (count > 1 && !summary.slowest.empty())
    report.hints.push_back({"Look at the slowest.", command_line({"trace", "requests", summary.trace.path, "--activity",
                                                                  summary.slowest.front().id})});
  return report;
}

}  // namespace heaproot
