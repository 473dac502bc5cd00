// Which pages of a running process are in memory. Asking touches none of them. Implemented once per host OS.
#pragma once

#include "dumpreader/sources/target.h"

namespace heaproot {

/// The pages of `among` that the process has ever used, swapped out or not. Nothing if the OS does not tell.
std::optional<RangeSet> touched_pages(uint32_t pid, const RangeSet& among);

/// Nothing if the OS does not tell. It takes about 10 ms for each GB of `regions`.
std::optional<Residency> read_residency(uint32_t pid, const std::vector<MemoryRegion>& regions);

}  // namespace heaproot
