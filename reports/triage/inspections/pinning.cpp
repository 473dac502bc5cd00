#include <fmt/core.h>

#include "base/text.h"
#include "reports/triage/inspections/inspections.h"

namespace heaproot {
namespace {

constexpr uint64_t kManyPins = 500;

/// Nothing moves on the large and pinned heaps anyway.
bool would_move(const Patient& patient, NodeId node) {
  constexpr Bytes kLargeObject = 85'000;
  if (patient.details == nullptr) return patient.graph.sizes[node] / patient.graph.count_of(node) < kLargeObject;
  const std::vector<HeapPart>& parts = patient.details->heap;
  const auto part = std::ranges::upper_bound(parts, patient.graph.address_of(node), {},
                                             [](const HeapPart& own) { return own.range.end; });
  return part != parts.end() && (part->generation.starts_with("gen") || part->generation == "small");
}

}  // namespace

Findings inspect_pinning(const Patient& patient) {
  Crowd pinned;
  std::map<std::string, Crowd> by_type;
  for (const Root& root : patient.graph.roots) {
    if (root.kind != RootKind::Handle || !root.name.ends_with("pinned handle")) continue;
    for (const NodeId node : root.targets) {
      if (!would_move(patient, node)) continue;
      pinned.add(node, patient.graph.count_of(node), patient.graph.sizes[node]);
      by_type[patient.graph.type_of(node).source_name].add(node, patient.graph.count_of(node), 0);
    }
  }
  if (pinned.count < kManyPins) return {};
  return {{.code = "pinning",
           .subject = "pinned handles",
           .message = fmt::format("{} are pinned where the GC would compact.", format_count(pinned.count, "object")),
           .bytes = pinned.bytes,
           .count = pinned.count,
           .evidence = commonest(by_type),
           .advice = "Free each GCHandle and dispose each MemoryHandle. Allocate lasting buffers with "
                     "GC.AllocateArray(pinned: true)."}};
}

}  // namespace heaproot
