#include <fmt/core.h>

#include "analysis/triage/inspections/inspections.h"
#include "base/text.h"

namespace heaproot {
namespace {

/// Every heap has gaps. They are a finding only if they are large both in themselves and beside the heap.
constexpr Bytes kMuchFree = 20'000'000;
constexpr Bytes kMuchFreePercent = 30;
/// A generation with less of the free space does not explain it, and is left out of the evidence.
constexpr Bytes kLeastPercentOfFree = 10;
/// Garbage is normal. It is worth a note when there is so much that it could be taken for a leak.
constexpr Bytes kMuchGarbage = 100'000'000;

}  // namespace

Findings inspect_fragmentation(const HeapUsage& usage) {
  const GenerationUsage& all = usage.all;
  const auto share = [&](Bytes bytes) {
    return format_share(static_cast<double>(bytes), static_cast<double>(all.total()));
  };
  Findings findings;
  if (all.free >= kMuchFree && all.free * 100 >= all.total() * kMuchFreePercent) {
    Finding& finding = findings.emplace_back(
        Finding{.code = FindingCode::Fragmentation,
                .subject = "free space",
                .message = fmt::format("{} of the managed heap is free space between objects.", share(all.free)),
                .bytes = all.free,
                .advice = "Pinned objects keep the GC from compacting. Pin briefly, or allocate such buffers pinned."});
    for (const GenerationUsage& part : usage.generations) {
      if (part.free * 100 < all.free * kLeastPercentOfFree) continue;
      finding.evidence.push_back(fmt::format("{} of {} in {}", format_bytes(part.free), format_bytes(part.total()),
                                             generation_name(part.generation)));
      if (part.generation == Generation::Large && part.free > all.free - part.free)
        finding.advice =
            "The large-object heap is not compacted. Pool arrays of 85 KB and more, or set GCConserveMemory.";
    }
  }
  if (all.garbage >= kMuchGarbage && all.garbage > all.live) {
    findings.push_back(
        {.code = FindingCode::UncollectedGarbage,
         .severity = Severity::Note,
         .subject = "garbage",
         .message = fmt::format("{} of the managed heap is garbage, which is no leak.", share(all.garbage)),
         .bytes = all.garbage,
         .advice =
             "The GC collects when it needs room. To make it do so sooner, set GCHeapHardLimit or GCConserveMemory."});
  }
  return findings;
}

}  // namespace heaproot
