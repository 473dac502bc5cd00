// Recognises the GC's records of segments and regions by their shape, for when its lists are lost or leave some out.
#pragma once

#include <functional>

#include "dumpreader/clr/gc_heap.h"

namespace heaproot {

inline constexpr Bytes kLargestSegment = 1024 * kGiB;

struct SegmentHeader {
  /// Empty for a region that is free. Without regions, the generation of a small-object segment is not told.
  Segment segment;
  Address committed = 0;
};

/// `bytes` start at what may be a header at `address`. At least `kShapeSize` of them.
std::optional<SegmentHeader> parse_segment_header(const RuntimeLayout& layout, Address address, const uint8_t* bytes);

/// Enough to hold the start of any structure that is looked for by its shape.
inline constexpr size_t kShapeSize = 64;

/// Calls `visit(address, bytes, count)` for stretches of `range` in which `count` places each have `kShapeSize`
/// captured bytes from there on. The places are a pointer apart.
void scan_memory(const AddressSpace& memory, AddressRange range, unsigned pointer_size,
                 const std::function<void(Address, const uint8_t*, size_t)>& visit);

}  // namespace heaproot
