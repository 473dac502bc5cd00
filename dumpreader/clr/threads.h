// The threads that the runtime knows.
#pragma once

#include <optional>
#include <vector>

#include "dumpreader/clr/layout.h"
#include "dumpreader/clr/memory_reader.h"

namespace heaproot {

inline constexpr uint32_t kMostThreads = 1'000'000;

struct ManagedThread {
  Address address = 0;
  /// 0 if the thread has not started or has ended.
  uint32_t os_id = 0;
  AddressRange stack;
  /// The part of the heap that the thread will allocate from next, which holds no objects yet. May be empty at 0.
  AddressRange allocation_context;
  /// All that the thread has ever allocated, which only rises.
  Bytes allocated = 0;
};

/// Fills in those two of `thread` from the GC's record, which lies `offset` into `holder`.
void read_allocation_context(MemoryReader& memory, MaybeAddress holder, int offset, ManagedThread& thread);

/// Nothing unless `store` has the shape of a ThreadStore under `layout`. With a `limit`, only the start of the list
/// is read, which stays the same while a running process starts and ends threads.
std::optional<std::vector<ManagedThread>> read_threads(MemoryReader& memory, const RuntimeLayout& layout, Address store,
                                                       size_t limit = SIZE_MAX);

/// On Windows with one processor, threads have no allocation contexts and share one among the runtime's `variables`.
/// Returns all that have its shape there: the bounds of zeroed memory, and a count of bytes that covers them.
std::vector<AddressRange> find_shared_contexts(MemoryReader& memory, const RuntimeLayout& layout,
                                               const std::vector<ManagedThread>& threads, AddressRange variables);

}  // namespace heaproot
