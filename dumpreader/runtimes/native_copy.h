// The copy of a running process's memory outside the managed heap, for malloc's blocks and the pointers between them.
// It comes last in a pause, and is given up before the managed heap is.
#pragma once

#include "dumpreader/clr/gc_memory.h"
#include "dumpreader/sources/live/frozen_memory.h"

namespace heaproot {

class NativeCopy {
 public:
  /// Before the pause. It leaves `memory_limit` enough for the copy and the graph of the managed heap.
  NativeCopy(const Target& running, const GcHeap& gc, const GcReservation& reservation, Bytes memory_limit,
             const Work& work);

  /// In the pause, after the managed heap. `memory` is that of `stopped`.
  void take(const Target& stopped, const GcHeap& gc, FrozenMemory& memory, Clock::time_point deadline);

  /// After the pause. Gives `target` its residency, or else returns the reason why it has no native memory.
  std::optional<Warning> finish(Target& target) const;

 private:
  /// What may hold blocks of malloc or pointers to them.
  RangeSet wanted(const Target& target, const GcHeap& gc) const;

  RangeSet of_gc_;
  unsigned threads_;
  std::optional<CopySpace> space_;
  std::optional<Warning> omission_;
};

}  // namespace heaproot
