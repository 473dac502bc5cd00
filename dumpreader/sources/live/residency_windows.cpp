// On Windows the account is of committed memory, which the regions give.
#include "dumpreader/sources/live/residency.h"

namespace heaproot {

std::optional<RangeSet> touched_pages(uint32_t /*pid*/, const RangeSet& /*among*/) { return std::nullopt; }

std::optional<Residency> read_residency(uint32_t /*pid*/, const std::vector<MemoryRegion>& /*regions*/) {
  return std::nullopt;
}

}  // namespace heaproot
