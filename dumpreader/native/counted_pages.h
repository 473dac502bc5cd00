// Which of a process's bytes take up memory, as far as an input can tell.
#pragma once

#include "base/work.h"
#include "dumpreader/native/memory_basis.h"
#include "dumpreader/native/memory_map.h"

namespace heaproot {

struct CountedPages {
  MemoryBasis basis = MemoryBasis::InDump;
  RangeSet pages;
};

CountedPages count_pages(const Target& target, const MemoryMap& map, const Work& work);

}  // namespace heaproot
