// The conservative scan of stacks and registers: every word that points into the heap counts, even into the middle
// of an object. That misses no root, and may keep alive an object that only a stale word points to.
#pragma once

#include <vector>

#include "dumpreader/clr/handles.h"

namespace heaproot {

struct StackWords {
  uint32_t thread_id = 0;
  std::vector<Address> words;
};

Found<StackWords> scan_stacks(const Target& target, MemoryReader& memory, const Runtime& runtime, const GcHeap& heap);

}  // namespace heaproot
