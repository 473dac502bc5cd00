// The conservative scan of stacks and registers: every word that points into the heap counts, even into the middle
// of an object. That misses no root, and may keep alive an object that only a stale word points to.
#pragma once

#include <vector>

#include "dumpreader/clr/handles.h"

namespace heaproot {

struct StackWord {
  Address value = 0;
  /// 0 for a register.
  Address slot = 0;
};

struct StackWords {
  const NativeThread* native = nullptr;
  const ManagedThread* managed = nullptr;
  /// Registers first, then from the innermost frame outwards.
  std::vector<StackWord> words;

  /// The part of the stack that is in use, or all of it while the thread handles a signal on another.
  AddressRange live_range() const {
    const AddressRange all = managed->stack;
    return all.contains(native->stack_pointer) ? AddressRange{native->stack_pointer, all.end} : all;
  }
};

/// One for each thread of the target that the runtime knows.
Found<StackWords> scan_stacks(const Target& target, MemoryReader& memory, const Runtime& runtime, const GcHeap& heap);

}  // namespace heaproot
