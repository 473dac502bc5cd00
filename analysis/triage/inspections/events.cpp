#include <fmt/core.h>

#include "analysis/triage/inspections/inspections.h"
#include "base/text.h"
#include "heapgraph/framework/inspected_members.h"

namespace heaproot {
namespace {

/// An event whose subscribers unsubscribe rarely has more than dozens.
constexpr uint64_t kManySubscribers = 500;

}  // namespace

Findings inspect_events(const InspectionContext& context) {
  const HeapGraph& graph = context.graph;
  Findings findings;
  std::map<NodeId, NodeId> event_of_list;
  for (const NodeId event :
       context.live_instances([](const TypeInfo& type) { return is_a(type, well_known::kDelegate); })) {
    const NodeId list = context.follow(event, well_known::kDelegateInvocationList);
    // Each += makes a new delegate that shares the list with the old one, which a stack may still hold.
    if (list == kNoNode || !graph.type_of(list).is_array || graph.sizes[list] < kManySubscribers * graph.pointer_size)
      continue;
    if (context.owner_paths[list] == context.owner_paths[event]) event_of_list.try_emplace(list, event);
  }
  for (const auto& [list, event] : event_of_list) {
    uint64_t count = 0;
    std::map<std::string, ObjectTally> by_type;
    for (EdgeId edge = graph.first_edge[list]; edge < graph.first_edge[list + 1]; ++edge) {
      const NodeId handler = graph.targets[edge];
      const NodeId target = context.follow(handler, well_known::kDelegateTarget);
      count += graph.weight_of(edge);
      by_type[target == kNoNode || target == handler ? "static methods" : graph.type_of(target).source_name].add(
          handler, graph.weight_of(edge), 0);
    }
    if (count < kManySubscribers * graph.count_of(list)) continue;
    // A delegate in a collection, or in a field of a library's object, is not the event that its holder's name
    // suggests.
    const OwnerStep& step = context.owners.step_of(context.owner_paths[event]);
    const std::string holder = context.holder_of(event);
    const bool is_in_field = step.kind != StepKind::Content && !step.field.empty();
    const std::string what = !is_in_field ? "A delegate held by " + holder
                             : step.field.full() == holder
                                 ? "The event " + holder
                                 : fmt::format("The event {}, held by {},", step.field.full(), holder);
    findings.push_back({.code = FindingCode::ManySubscribers,
                        .confidence = Confidence::Likely,
                        .subject = holder,
                        .message = fmt::format("{} has {}.", what, format_count(count, "subscriber")),
                        .bytes = context.dominators.retained_size(list),
                        .count = count,
                        .path = context.path_to(event),
                        .evidence = commonest(by_type),
                        .advice = std::string(shapes::kEvent.advice)});
  }
  return findings;
}

}  // namespace heaproot
