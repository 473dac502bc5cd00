// Divides the memory that counts among the parts of an account.
#pragma once

#include "base/work.h"
#include "dumpreader/native/counted_pages.h"
#include "heapgraph/heap_graph.h"

namespace heaproot {

/// The objects of a graph, added up.
struct ObjectTotals {
  Bytes live = 0;
  Bytes garbage = 0;
  std::vector<uint64_t> live_by_type;
};

ObjectTotals add_up_objects(const HeapGraph& graph, const Bitset& live, const Work& work);

/// Fills `account.parts`, so that they add up to all that counts.
void divide_memory(const HeapGraph& graph, const Bitset& live, const ObjectTotals& objects, const MemoryMap& map,
                   const RangeSet& counted, MemoryAccount& account);

}  // namespace heaproot
