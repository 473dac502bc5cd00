// The memory that the GC has from the OS, beyond where its objects lie.
#pragma once

#include "dumpreader/clr/gc_heap.h"

namespace heaproot {

/// It stays the same for as long as a process with regions runs.
struct GcReservation {
  /// All that regions may ever take. Empty without regions, or if it was not found.
  AddressRange regions;
  /// The card table, the mark array and the other tables that grow with the heap. Empty if they were not found.
  AddressRange tables;
  /// GCHeapHardLimit, or the one that a container's limit implies. Known only with regions.
  std::optional<Bytes> hard_limit;
};

GcReservation find_gc_reservation(const Target& target, MemoryReader& memory, const Runtime& runtime, const GcHeap& gc);

/// All that the GC has committed for objects, in use or not.
std::vector<AddressRange> committed_ranges(MemoryReader& memory, const RuntimeLayout& layout, const GcHeap& gc);

}  // namespace heaproot
