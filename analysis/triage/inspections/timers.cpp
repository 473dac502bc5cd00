#include <fmt/core.h>

#include "analysis/triage/inspections/inspections.h"
#include "base/text.h"
#include "heapgraph/framework/inspected_members.h"

namespace heaproot {
namespace {

/// A service has a timer or two for each request under way, which seldom comes to so many.
constexpr uint64_t kManyTimers = 1000;

}  // namespace

Findings inspect_timers(const InspectionContext& context) {
  const HeapGraph& graph = context.graph;
  const auto is_timer = [](const TypeInfo& type) { return type.name == well_known::kTimer; };
  // One that is scheduled is a link of its queue's list.
  const ObjectSet timers = filtered(context.live_instances(is_timer), [&](NodeId timer) {
    return context.follow(timer, well_known::kTimerNext) != kNoNode ||
           context.follow(timer, well_known::kTimerPrevious) != kNoNode;
  });
  uint64_t count = 0;
  std::map<std::string, ObjectTally> by_purpose;
  for (const NodeId timer : timers) {
    const NodeId target =
        context.follow(context.follow(timer, well_known::kTimerCallback), well_known::kDelegateTarget);
    const NodeId state = context.follow(timer, well_known::kTimerState);
    const NodeId purpose = state == kNoNode ? target : state;
    count += graph.count_of(timer);
    by_purpose[purpose == kNoNode ? "without state" : "for " + graph.type_of(purpose).source_name].add(
        timer, graph.count_of(timer), 0);
  }
  if (count < kManyTimers) return {};
  const NodeId example = largest_first(by_purpose, &ObjectTally::count).front().second.example;
  return {{.code = FindingCode::ManyTimers,
           .confidence = Confidence::Likely,
           .subject = "timer queue",
           .message = fmt::format("{} are scheduled.", format_count(count, "timer")),
           .bytes = context.retained_by(timers.to_vector()),
           .count = count,
           .path = context.path_to(example),
           .evidence = commonest(by_purpose),
           .advice = std::string(shapes::kTimers.advice)}};
}

}  // namespace heaproot
