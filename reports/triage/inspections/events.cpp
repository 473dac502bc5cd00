#include <fmt/core.h>

#include "base/text.h"
#include "reports/triage/inspections/inspections.h"

namespace heaproot {

Findings inspect_events(const Patient& patient) {
  constexpr uint64_t kManySubscribers = 500;
  const HeapGraph& graph = patient.graph;
  Findings findings;
  std::map<NodeId, NodeId> event_of_list;
  for (const NodeId event :
       patient.live_instances([](const TypeInfo& type) { return is_a(type, "System.MulticastDelegate"); })) {
    const NodeId list = patient.follow(event, "_invocationList");
    // Each += makes a new delegate that shares the list with the old one, which a stack may still hold.
    if (list == kNoNode || !graph.type_of(list).is_array || graph.sizes[list] < kManySubscribers * graph.pointer_size)
      continue;
    if (patient.places[list] == patient.places[event]) event_of_list.try_emplace(list, event);
  }
  for (const auto& [list, event] : event_of_list) {
    uint64_t count = 0;
    std::map<std::string, Crowd> by_type;
    for (EdgeId edge = graph.first_edge[list]; edge < graph.first_edge[list + 1]; ++edge) {
      const NodeId handler = graph.targets[edge];
      const NodeId target = patient.follow(handler, "_target");
      count += graph.weight_of(edge);
      by_type[target == kNoNode || target == handler ? "static methods" : graph.type_of(target).source_name].add(
          handler, graph.weight_of(edge), 0);
    }
    if (count < kManySubscribers * graph.count_of(list)) continue;
    findings.push_back(
        {.code = "many_subscribers",
         .confidence = Confidence::Likely,
         .subject = patient.holder_of(event),
         .message = fmt::format("The event {} has {}.", patient.holder_of(event), format_count(count, "subscriber")),
         .bytes = patient.dominators.retained_size(list),
         .count = count,
         .path = patient.path_to(event),
         .evidence = commonest(by_type),
         .advice = std::string(shapes::kEvent.advice)});
  }
  return findings;
}

}  // namespace heaproot
