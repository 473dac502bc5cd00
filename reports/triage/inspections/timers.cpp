#include <fmt/core.h>

#include "base/text.h"
#include "reports/triage/inspections/inspections.h"

namespace heaproot {

Findings inspect_timers(const Patient& patient) {
  constexpr uint64_t kManyTimers = 1000;
  const HeapGraph& graph = patient.graph;
  std::vector<NodeId> timers =
      patient.live_instances([](const TypeInfo& type) { return type.name == "System.Threading.TimerQueueTimer"; });
  // One that is scheduled is a link of its queue's list.
  std::erase_if(timers, [&](NodeId timer) {
    return patient.follow(timer, "_next") == kNoNode && patient.follow(timer, "_prev") == kNoNode;
  });
  uint64_t count = 0;
  std::map<std::string, Crowd> by_purpose;
  for (const NodeId timer : timers) {
    const NodeId target = patient.follow(patient.follow(timer, "_timerCallback"), "_target");
    const NodeId state = patient.follow(timer, "_state");
    const NodeId purpose = state == kNoNode ? target : state;
    count += graph.count_of(timer);
    by_purpose[purpose == kNoNode ? "without state" : "for " + graph.type_of(purpose).source_name].add(
        timer, graph.count_of(timer), 0);
  }
  if (count < kManyTimers) return {};
  const NodeId example = largest_first(by_purpose, &Crowd::count).front().second.example;
  return {{.code = "many_timers",
           .confidence = Confidence::Likely,
           .subject = "timer queue",
           .message = fmt::format("{} are scheduled.", format_count(count, "timer")),
           .bytes = patient.retained_by(timers),
           .count = count,
           .path = patient.path_to(example),
           .evidence = commonest(by_purpose),
           .advice = std::string(shapes::kTimers.advice)}};
}

}  // namespace heaproot
