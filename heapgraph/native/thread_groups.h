// Groups a process's threads by what they run, as far as their frames, or else the words on their stacks, tell.
#pragma once

#include "dumpreader/native/memory_map.h"
#include "dumpreader/stacks/thread_states.h"
#include "heapgraph/heap_graph.h"

namespace heaproot {

/// The most numerous first. Their bytes are those of their stacks among `counted`.
std::vector<NamedCount> group_threads(const ManagedHeap& heap, const ThreadStates& states, const HeapGraph& graph,
                                      const MemoryMap& map, const RangeSet& counted);

}  // namespace heaproot
