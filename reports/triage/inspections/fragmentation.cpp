#include <fmt/core.h>

#include "base/text.h"
#include "reports/triage/inspections/inspections.h"

namespace heaproot {

Findings inspect_fragmentation(const HeapUsage& usage) {
  constexpr Bytes kMuchFree = 20'000'000;
  constexpr Bytes kMuchGarbage = 100'000'000;
  const GenerationUsage& all = usage.all;
  const auto share = [&](Bytes bytes) {
    return format_share(static_cast<double>(bytes), static_cast<double>(all.total()));
  };
  Findings findings;
  if (all.free >= kMuchFree && all.free * 10 >= all.total() * 3) {
    Finding& finding = findings.emplace_back(
        Finding{.code = "fragmentation",
                .subject = "free space",
                .message = fmt::format("{} of the managed heap is free space between objects.", share(all.free)),
                .bytes = all.free,
                .advice = "Pinned objects keep the GC from compacting. Pin briefly, or allocate such buffers pinned."});
    for (const GenerationUsage& generation : usage.generations) {
      if (generation.free * 10 < all.free) continue;
      finding.evidence.push_back(fmt::format("{} of {} in {}", format_bytes(generation.free),
                                             format_bytes(generation.total()), generation.name));
      if (generation.name == "large" && generation.free * 2 > all.free)
        finding.advice =
            "The large-object heap is not compacted. Pool arrays of 85 KB and more, or set GCConserveMemory.";
    }
  }
  if (all.garbage >= kMuchGarbage && all.garbage > all.live) {
    findings.push_back(
        {.code = "uncollected_garbage",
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
