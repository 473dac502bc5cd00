// Reads a dump that is cut off before the runtime's global variables. A core ends with the libraries that were loaded
// first, so losing its last megabytes loses the way to everything else, though all of that is still there. One pass
// over the whole dump finds it again by shape.
#pragma once

#include "dumpreader/clr/gc_heap.h"

namespace heaproot {

struct Salvage {
  Runtime runtime;
  GcHeap heap;
};

/// Nothing if the runtime's types are lost too. A `given` table is the only one tried. O(the size of the dump).
std::optional<Salvage> salvage_heap(const Target& target, MemoryReader& memory, const RuntimeLayout* given);

}  // namespace heaproot
