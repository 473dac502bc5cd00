// The first pass over a heap: counts by type, and an account of every byte.
#pragma once

#include <vector>

#include "base/work.h"
#include "dumpreader/clr/managed_heap.h"
#include "dumpreader/clr/object_index.h"

namespace heaproot {

struct Tally {
  uint64_t count = 0;
  Bytes bytes = 0;
};

/// A stretch that walks cleanly, and is small enough to share out between threads.
struct HeapChunk {
  ObjectRun run;
  uint64_t objects = 0;
  /// Those that are not null, and one for each instance of a collectible type. Counted only with an index.
  uint64_t references = 0;
};

/// `object_bytes`, `free_bytes` and `unreadable_bytes` add up to `segment_bytes`.
struct HeapCensus {
  /// By TypeShape::index. Free space is not in it.
  std::vector<Tally> by_shape;
  /// In address order.
  std::vector<HeapChunk> chunks;
  uint64_t objects = 0;
  Bytes segment_bytes = 0;
  Bytes object_bytes = 0;
  /// Free blocks, allocation contexts and the padding between objects.
  Bytes free_bytes = 0;
  Bytes unreadable_bytes = 0;
  /// In address order.
  std::vector<AddressRange> unreadable;
  /// Objects whose references are partly missing from the dump.
  uint64_t cut_objects = 0;

  /// Says what was lost, if anything.
  Warnings warnings(Os os) const;
};

/// Damage loses the damaged stretch only. If `index` is given, every object is added to it. O(objects).
HeapCensus take_census(ManagedHeap& heap, const Work& work, ObjectIndex* index = nullptr);

}  // namespace heaproot
