// What a dump's memory consists of, so that "this is not a managed leak" is a possible answer.
#pragma once

#include "dumpreader/sources/target.h"
#include "heapgraph/process_details.h"

namespace heaproot {

/// The figures leave out pages of zeros, except in the heap's objects: a dump does not tell those from pages that
/// were never touched, and that cost nothing.
struct ProcessMemory {
  /// Its objects and the space between them, and what else the GC has committed.
  Bytes heap = 0;
  /// The part of `heap` that the GC has committed beyond the objects, to use later.
  Bytes heap_spare = 0;
  Bytes stacks = 0;
  /// Mapped files: libraries and assemblies.
  Bytes images = 0;
  /// What the JIT compiled, and on Linux the runtime's records of types.
  Bytes code = 0;
  Bytes native = 0;
  Bytes zeros = 0;
  /// Of mapped files, whether in the dump or not.
  Bytes images_mapped = 0;
  size_t threads = 0;
};

/// `details` may be null. Reads all that is not the managed heap.
ProcessMemory measure_process_memory(const Target& target, const ProcessDetails* details);

}  // namespace heaproot
