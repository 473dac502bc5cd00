// Windows' description of a region of memory, which VirtualQueryEx and a minidump's memory-info stream share.
#pragma once

#include "dumpreader/sources/target.h"

namespace heaproot {

/// The arguments are members of MEMORY_BASIC_INFORMATION. Nothing unless the region is committed.
inline std::optional<MemoryRegion> windows_region(AddressRange range, uint32_t state, uint32_t protect, uint32_t type) {
  constexpr uint32_t kCommitted = 0x1000;
  constexpr uint32_t kPrivate = 0x20000;
  constexpr uint32_t kAnyWritable = 0xCC;
  constexpr uint32_t kAnyExecutable = 0xF0;
  if (state != kCommitted) return std::nullopt;
  return MemoryRegion{range, (protect & kAnyWritable) != 0, (protect & kAnyExecutable) != 0, type != kPrivate};
}

}  // namespace heaproot
