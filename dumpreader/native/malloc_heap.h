// The heap of glibc's malloc on 64-bit Linux, found by its shape, without symbols. docs/native-memory.md has the
// method.
//
// malloc divides its memory into chunks that lie end to end, each with a 16-byte header. A chunk that the program has
// and has not freed is a block here. An arena is a set of chunks under one lock; very large blocks are mapped singly.
#pragma once

#include "base/range_set.h"
#include "dumpreader/sources/address_space.h"

namespace heaproot {

inline constexpr Bytes kChunkHeader = 16;

/// More blocks than this are not read: they have 32-bit ids, and take about 50 bytes each while owners are found.
inline constexpr size_t kMostMallocBlocks = 500'000'000;

struct MallocHeap {
  /// With their headers. Sorted.
  std::vector<AddressRange> blocks;
  /// All that malloc has from the OS. `free` and `unreadable` lie within it.
  RangeSet owned;
  /// As mallinfo2 counts, so without the few chunks that each thread keeps at hand.
  RangeSet free;
  /// The whole pages that malloc_trim would give back, if they are resident.
  RangeSet trimmable;
  /// The arenas that could not be walked.
  RangeSet unreadable;
  uint32_t arenas = 0;
  uint32_t damaged_arenas = 0;
};

/// `anonymous` is where malloc may have got memory. `variables` are libc's, and may be empty or not captured.
/// O(chunks + pages of `anonymous`).
MallocHeap read_malloc_heap(const AddressSpace& memory, const RangeSet& anonymous, const RangeSet& variables);

}  // namespace heaproot
