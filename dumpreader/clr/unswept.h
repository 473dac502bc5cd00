// A background collection frees objects while the program runs. Until it has passed a stretch, the dead objects there
// look like any other, but may point at what is free space already. Its mark bits tell them from the live ones.
#pragma once

#include <map>

#include "dumpreader/clr/layout.h"
#include "dumpreader/clr/memory_reader.h"

namespace heaproot {

/// Of one of the GC's heaps.
struct SweepState {
  Address mark_array = 0;
  Address next_object = 0;
  /// What the mark array covers.
  AddressRange marked;
};

class Unswept {
 public:
  /// Copies the mark bits of what the sweep has yet to pass in a segment, which take 1/128 of its size.
  void add(MemoryReader& memory, const SegmentLayout& at, const SweepState& sweep, Address header,
           AddressRange objects);

  bool empty() const { return stretches_.empty(); }
  /// Whether the collection has found the object dead. False where that cannot be told. O(log n).
  bool is_dead(Address object) const;

 private:
  struct Stretch {
    Address start = 0;
    /// From the byte that has the bit of `start`.
    std::vector<uint8_t> marks;
  };

  /// By their ends.
  std::map<Address, Stretch> stretches_;
  Bytes bytes_per_mark_ = 16;
};

}  // namespace heaproot
