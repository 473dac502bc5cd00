#include <fmt/core.h>

#include "base/text.h"
#include "reports/triage/inspections/inspections.h"

namespace heaproot {

Findings inspect_finalizers(const Patient& patient) {
  constexpr uint64_t kBacklog = 1000;
  const auto queue = std::ranges::find(patient.graph.roots, RootKind::Finalizer, &Root::kind);
  if (queue == patient.graph.roots.end()) return {};
  uint64_t count = 0;
  std::map<std::string, Crowd> by_type;
  for (const NodeId node : queue->targets) {
    count += patient.graph.count_of(node);
    by_type[patient.graph.type_of(node).source_name].add(node, patient.graph.count_of(node), 0);
  }
  if (count < kBacklog) return {};
  // Only likely, since a queue is long for a moment after each collection.
  return {
      {.code = "finalizer_backlog",
       .confidence = Confidence::Likely,
       .subject = queue->name,
       .message = fmt::format("{} are waiting for their finalizers to run.", format_count(count, "object")),
       .bytes = patient.dominators.retained_size(patient.dominators.node_of_root(queue - patient.graph.roots.begin())),
       .count = count,
       .evidence = commonest(by_type),
       .advice = std::string(shapes::kFinalizer.advice)}};
}

}  // namespace heaproot
