// Where the GC has its variables. It says so itself: up to .NET 10 in GcDacVars, and later in a contract descriptor.
#pragma once

#include "dumpreader/clr/layout.h"
#include "dumpreader/clr/memory_reader.h"

namespace heaproot {

/// What each heap has. With workstation GC these are addresses, and with server GC offsets into a heap's record.
struct HeapVariables {
  MaybeAddress generation_table;
  MaybeAddress ephemeral_segment;
  MaybeAddress alloc_allocated;
  MaybeAddress finalize_queue;
  // Of a background collection.
  MaybeAddress mark_array;
  MaybeAddress next_sweep_object;
  MaybeAddress lowest_marked;
  MaybeAddress highest_marked;
};

struct GcVariables {
  /// A 32-bit counter that is not 0 while a blocking collection runs.
  Address collecting_flag = 0;
  Address background_state = 0;
  Address handle_table_map = 0;
  /// All three are 0 with workstation GC, and the last also if the GC does not tell.
  Address heaps = 0;
  Address heap_count = 0;
  Address handle_table_count = 0;
  HeapVariables heap;
  /// Of a generation, and offsets in it. With regions it has no allocation start.
  Bytes generation_size = 0;
  int start_segment = kAbsent;
  int allocation_start = kAbsent;
};

/// Whether `address` has the shape of GcDacVars, of any version.
bool is_gc_dac_vars(MemoryReader& memory, const GcLayout& at, Address address);

GcVariables read_gc_dac_vars(MemoryReader& memory, const GcLayout& at, Address address);

}  // namespace heaproot
