#include <fmt/core.h>

#include "analysis/triage/inspections/inspections.h"
#include "base/text.h"

namespace heaproot {
namespace {

/// A finalizer thread that keeps up leaves far fewer waiting.
constexpr uint64_t kBacklog = 1000;

}  // namespace

Findings inspect_finalizers(const InspectionContext& context) {
  const auto queue = std::ranges::find(context.graph.roots, RootKind::Finalizer, &Root::kind);
  if (queue == context.graph.roots.end()) return {};
  uint64_t count = 0;
  std::map<std::string, ObjectTally> by_type;
  for (const NodeId node : queue->targets) {
    count += context.graph.count_of(node);
    by_type[context.graph.type_of(node).source_name].add(node, context.graph.count_of(node), 0);
  }
  if (count < kBacklog) return {};
  // Only likely, since a queue is long for a moment after each collection.
  return {
      {.code = FindingCode::FinalizerBacklog,
       .confidence = Confidence::Likely,
       .subject = queue->name,
       .message = fmt::format("{} are waiting for their finalizers to run.", format_count(count, "object")),
       .bytes = context.dominators.retained_size(context.dominators.node_of_root(queue - context.graph.roots.begin())),
       .count = count,
       .evidence = commonest(by_type),
       .advice = std::string(shapes::kFinalizer.advice)}};
}

}  // namespace heaproot
