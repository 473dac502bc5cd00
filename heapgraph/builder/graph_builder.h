// From a managed heap to its graph, in two passes that both use every thread: the first counts and indexes, and the
// second fills arrays of exactly the right size.
#pragma once

#include "base/work.h"
#include "dumpreader/clr/heap_census.h"
#include "dumpreader/clr/managed_heap.h"
#include "dumpreader/stacks/stack_reader.h"
#include "heapgraph/heap_graph.h"
#include "heapgraph/native/native_reader.h"

namespace heaproot {

/// The first of the two passes over the heap.
struct CountedHeap {
  CountedHeap(ManagedHeap& heap, const Work& work);

  ObjectIndex index;
  HeapCensus census;
};

/// What could not be read is left out of the graph, and added to `warnings` and to `unreadable`.
/// `native` may be null.
Result<HeapGraph> build_graph(ManagedHeap& heap, const CountedHeap& counted, std::vector<AssemblyOrigin> assemblies,
                              const StackReader& stacks, NativeReader* native, const Work& work, Warnings& warnings);

}  // namespace heaproot
