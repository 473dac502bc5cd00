#include <fmt/core.h>

#include "analysis/triage/inspections/inspections.h"
#include "base/text.h"
#include "heapgraph/framework/inspected_members.h"

namespace heaproot {
namespace {

/// I/O pins a buffer for each operation under way, which seldom comes to so many.
constexpr uint64_t kManyPins = 500;

/// Nothing moves on the large and pinned heaps anyway.
bool would_move(const InspectionContext& context, NodeId node) {
  if (context.details == nullptr)
    return context.graph.sizes[node] / context.graph.count_of(node) < well_known::kLargeObjectSize;
  const std::vector<HeapPart>& parts = context.details->heap;
  const auto part = std::ranges::upper_bound(parts, context.graph.address_of(node), {},
                                             [](const HeapPart& own) { return own.range.end; });
  return part != parts.end() && is_compacted(generation_of(*part));
}

}  // namespace

Findings inspect_pinning(const InspectionContext& context) {
  ObjectTally pinned;
  std::map<std::string, ObjectTally> by_type;
  for (const Root& root : context.graph.roots) {
    if (root.kind != RootKind::Handle || !root.name.ends_with(well_known::kPinnedHandleSuffix)) continue;
    for (const NodeId node : root.targets) {
      if (!would_move(context, node)) continue;
      pinned.add(node, context.graph.count_of(node), context.graph.sizes[node]);
      by_type[context.graph.type_of(node).source_name].add(node, context.graph.count_of(node), 0);
    }
  }
  if (pinned.count < kManyPins) return {};
  return {{.code = FindingCode::Pinning,
           .subject = "pinned handles",
           .message = fmt::format("{} are pinned where the GC would compact.", format_count(pinned.count, "object")),
           .bytes = pinned.bytes,
           .count = pinned.count,
           .evidence = commonest(by_type),
           .advice = "Free each GCHandle and dispose each MemoryHandle. Allocate lasting buffers with "
                     "GC.AllocateArray(pinned: true)."}};
}

}  // namespace heaproot
