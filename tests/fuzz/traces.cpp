// .nettrace and .etl, with the reports that are made of their events.
#include <numeric>

#include "reports/traces/alloc_report.h"
#include "reports/traces/contention_report.h"
#include "reports/traces/events_report.h"
#include "reports/traces/exceptions_report.h"
#include "reports/traces/gc_report.h"
#include "reports/traces/jit_report.h"
#include "reports/traces/payload_json.h"
#include "reports/traces/requests_report.h"
#include "reports/traces/stacks_report.h"
#include "tests/fuzz/targets.h"
#include "tests/support/built_traces.h"

namespace heaproot::fuzz {
namespace {

using testing::TraceBytes;

/// The GC's, the JIT's and the loader's. Their payloads are only long enough, for mutations to give them meaning.
constexpr std::array<uint16_t, 24> kRuntimeEvents = {80, 81, 91, 50, 55,  9,   1,   8,   10,  23,  21,  22,
                                                     2,  4,  7,  3,  145, 143, 144, 152, 154, 303, 204, 205};

TraceBytes any_payload(uint16_t id) {
  return TraceBytes().put(1, 4).put(2, 4).put(id, 8).put(1, 16).text("Shop").put(0, 96);
}

Result<Report> events_report_of(const std::string& path, Page page, std::optional<EventSearch> search) {
  EventsView view(nullptr);
  const EventsQuery query{.filter = {.search = std::move(search)}, .show_values = true, .events = page};
  HR_TRY(counts, list_events(path, query, [&](const ListedEvent& event) { return view.add(event); }, {}));
  return view.finish(counts);
}

bool run_trace(ByteView input) {
  const TraceInput trace{file_of(input)};
  // The sum of the bytes chooses the report, so that mutations reach them all.
  const size_t choice = std::accumulate(input.begin(), input.end(), size_t{0});
  const Page page{.limit = 20};
  const ViewOptions view{.figures = choice % 7 == 0};
  switch (choice % 10) {
    case 6:
      return draw(rank_allocations(trace, {.types = page, .survivors = true}, {}).map([&](const auto& ranking) {
        return trace_alloc_report(ranking, page.limit, view);
      }));
    case 7:
      return draw(summarize_requests(trace, {.most_slowest = 3}, {}).map([&](const auto& found) {
        return trace_requests_report(found, true, view);
      }));
    case 8:
      return draw(find_exceptions(trace, {}).map(
          [&](const auto& found) { return trace_exceptions_report(found, true, view); }));
    case 9:
      return draw(
          find_contention(trace, {}).map([&](const auto& found) { return trace_contention_report(found, view); }));
    case 0: return draw(summarize_gc(trace, page, {}).map([&](const auto& gc) { return trace_gc_report(gc, view); }));
    case 1:
      return draw(
          rank_allocations(trace, {.types = page, .with_profile = view.figures}, {}).map([&](const auto& ranking) {
            return trace_alloc_report(ranking, page.limit, view);
          }));
    case 2:
      return draw(profile_time(trace, {.wall_clock = true, .methods = page}, {}).map([&](const auto& profile) {
        return trace_stacks_report(profile, view);
      }));
    case 3:
      return draw(summarize_jit(trace, page, {}).map([&](const auto& jit) { return trace_jit_report(jit, view); }));
    case 4: return draw(events_report_of(trace.path, page, EventSearch{"1", payload_real_text}));
    default: return draw(events_report_of(trace.path, page, std::nullopt));
  }
}

std::vector<std::string> nettrace_seeds() {
  std::string types;
  std::string events;
  uint32_t count = 0;
  const auto add = [&](std::string_view provider, uint16_t id) {
    ++count;
    types += testing::nettrace_row(0, 0, 0, 0,
                                   TraceBytes().put(count, 4).text(provider).put(id, 4).text("").put(0, 8).put(2, 12));
    events += testing::nettrace_row(count, count, 1, count, any_payload(id));
  };
  for (const uint16_t id : kRuntimeEvents) add("Microsoft-Windows-DotNETRuntime", id);
  add("Microsoft-DotNETCore-SampleProfiler", 0);
  add("Microsoft-DotNETCore-EventPipe", 1);
  add("Microsoft-Windows-DotNETRuntimeRundown", 144);
  return {testing::small_nettrace(), testing::nettrace_of(types, events)};
}

std::vector<std::string> etl_seeds() {
  std::string events;
  for (const uint16_t id : kRuntimeEvents)
    events += testing::etw_event(testing::kRuntimeGuid, id, 2, 1, events.size(), any_payload(id));
  return {testing::allocating_etl(), testing::described_etl(), testing::switching_etl(),
          testing::etl_of({testing::etw_buffer(events)})};
}

}  // namespace

Target nettrace_target() { return {"nettrace", run_trace, nettrace_seeds}; }
Target etl_target() { return {"etl", run_trace, etl_seeds}; }

}  // namespace heaproot::fuzz
