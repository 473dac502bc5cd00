// A ref-counted handle keeps an object alive for as long as native code holds its COM wrapper. The count is in that
// wrapper, which every runtime keeps somewhere else, but which always starts with the handle. It is sought by that.
#pragma once

#include "dumpreader/clr/handles.h"
#include "dumpreader/clr/sync_blocks.h"

namespace heaproot {

class NativeCounts {
 public:
  NativeCounts(MemoryReader& memory, const Runtime& runtime)
      : memory_(memory),
        layout_(*runtime.layout),
        is_native_aot_(runtime.is_native_aot),
        sync_blocks_(memory, runtime) {}

  NativeCount of(const Handle& handle);

 private:
  /// Offsets of pointers.
  using Route = std::vector<int>;

  MaybeAddress wrapper_at(MaybeAddress place, Address handle);
  MaybeAddress wrapper_behind(Address start, Address handle, size_t depth);
  std::optional<Route> search(Address start, Address handle, size_t depth);
  std::optional<NativeCount> count_of_built_in(Address wrapper);

  MemoryReader& memory_;
  const RuntimeLayout& layout_;
  bool is_native_aot_;
  SyncBlocks sync_blocks_;
  /// Those that have led to a wrapper. They are tried first, so that most handles need no search.
  std::vector<Route> routes_;
  int failed_searches_ = 0;
};

}  // namespace heaproot
