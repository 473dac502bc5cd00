// Gives a graph its account of the whole process, and charges malloc's blocks to the objects that hold them.
#pragma once

#include <memory>

#include "dumpreader/clr/object_index.h"
#include "dumpreader/native/memory_map.h"
#include "dumpreader/stacks/thread_states.h"
#include "heapgraph/native/pointer_fields.h"

namespace heaproot {

inline constexpr std::string_view kDamagedArena = "damaged_arena";

class NativeReader {
 public:
  /// Null if the target does not have its native memory. `binaries` are folders with symbols.
  static std::unique_ptr<NativeReader> open(ManagedHeap& heap, const ThreadStates& threads,
                                            std::vector<std::string> binaries, const Work& work);

  NativeReader(ManagedHeap& heap, const ThreadStates& threads, std::vector<std::string> binaries, const Work& work);

  /// Null if the allocator's blocks were not read.
  const BlockIndex* blocks() const { return index_ ? &*index_ : nullptr; }

  /// Call once the graph has its roots. `pointers` are sorted by node.
  void add_to(HeapGraph& graph, const ObjectIndex& objects, std::vector<ManagedPointer> pointers, Warnings& warnings);

 private:
  /// Garbage whose finalizer will run, and what that can reach.
  void mark_finalizable(const HeapGraph& graph, const ObjectIndex& objects, Bitset& marked);

  ManagedHeap& heap_;
  const ThreadStates& threads_;
  std::vector<std::string> binaries_;
  const Work& work_;
  MemoryMap map_;
  std::optional<BlockIndex> index_;
};

}  // namespace heaproot
