// What each part of a process's address space is for.
#pragma once

#include "dumpreader/clr/managed_heap.h"
#include "dumpreader/native/malloc_heap.h"

namespace heaproot {

/// The runtime maps its executable memory from a file in memory with this name, to have a second view for writing.
inline constexpr std::string_view kCompiledCodeFile = "doublemapper";

/// The sets, with `malloc.owned`, do not overlap.
struct MemoryMap {
  /// Where objects lie, and the rest of what the GC has committed for them.
  RangeSet gc_objects;
  RangeSet gc_spare;
  RangeSet gc_tables;
  std::optional<Bytes> gc_hard_limit;
  RangeSet stacks;
  /// What the JIT compiled, and the runtime's records of types and methods.
  RangeSet code;
  /// Programs, libraries and assemblies, with their variables.
  RangeSet images;
  /// Anonymous memory that is none of the above. If blocks were not read, the allocator's is in here.
  RangeSet unclaimed;

  /// "glibc", or the name of an allocator whose blocks were not read.
  std::string allocator;
  std::optional<MallocHeap> malloc;

  /// From each thread's stack pointer to the end of its stack, in the order of `Target::threads`.
  std::vector<AddressRange> used_stacks;
};

/// Reads the headers of all of malloc's chunks.
MemoryMap map_memory(ManagedHeap& heap);

/// Where a native module keeps its variables.
RangeSet variables_of(const Target& target, const NativeModule& module);

/// Whether a mapped file is a native program or library, rather than an assembly or data.
bool is_native_image(const Target& target, std::string_view path);

}  // namespace heaproot
