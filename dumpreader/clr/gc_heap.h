// Where the GC keeps objects.
#pragma once

#include <map>
#include <vector>

#include "dumpreader/clr/runtime.h"
#include "dumpreader/clr/unswept.h"

namespace heaproot {

enum class SegmentKind : uint8_t { Gen0, Gen1, Gen2, Large, Pinned, Frozen };

/// A segment or a region.
struct Segment {
  AddressRange objects;
  SegmentKind kind = SegmentKind::Gen2;
  /// The GC's record of it.
  Address header = 0;
};

/// Objects end to end, with nothing between them: a segment, less the allocation contexts in it.
struct ObjectRun {
  AddressRange range;
  unsigned alignment = 8;
};

struct GcHeap {
  bool server = false;
  bool regions = false;
  unsigned heap_count = 1;
  /// A blocking collection was under way, so objects and references may be half moved.
  bool collecting = false;
  /// Some list of segments could not be followed to its end.
  bool segments_lost = false;
  /// The segments were found by their shape, so that generations are unknown and all count as the oldest.
  bool salvaged = false;
  /// Without regions: where in a segment of generation 2 each younger one starts.
  std::map<Address, SegmentKind> young_starts;
  /// Both sorted by address, and disjoint.
  std::vector<Segment> segments;
  std::vector<ObjectRun> runs;
  std::vector<Address> finalize_queues;
  /// Empty unless a background collection is freeing objects.
  Unswept unswept;

  const Segment* segment_at(Address address) const;
};

/// Also drops those that overlap a lower one, and returns how many they were.
size_t sort_segments(std::vector<Segment>& segments);

/// `segments` are sorted; `contexts` are the threads' allocation contexts.
std::vector<ObjectRun> split_into_runs(const std::vector<Segment>& segments, std::vector<AddressRange> contexts,
                                       const ObjectLayout& layout);

Result<GcHeap> read_gc_heap(const Target& target, MemoryReader& memory, const Runtime& runtime);

}  // namespace heaproot
