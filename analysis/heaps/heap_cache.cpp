#include "analysis/heaps/heap_cache.h"

#include <algorithm>

#include "heapgraph/input/open_input.h"

namespace heaproot {

Result<std::shared_ptr<LoadedHeap>> HeapCache::find_or_load(const std::string& path, const InputOptions& options,
                                                            const Load& load) {
  std::error_code problem;
  Entry wanted{
      .size = std::filesystem::file_size(path, problem), .binaries = options.binaries, .layout = options.layout};
  if (problem || is_process_input(path)) return load();
  wanted.written = std::filesystem::last_write_time(path, problem);

  const auto known = std::ranges::find(entries_, path, [](const Entry& entry) { return entry.heap->path; });
  if (known != entries_.end()) {
    if (known->size == wanted.size && known->written == wanted.written && known->binaries == wanted.binaries &&
        known->layout == wanted.layout) {
      entries_.splice(entries_.begin(), entries_, known);
      return known->heap;
    }
    entries_.erase(known);
  }
  HR_TRY(heap, load());
  wanted.heap = heap;
  entries_.push_front(std::move(wanted));
  trim();
  return heap;
}

void HeapCache::trim() {
  Bytes kept = 0;
  entries_.remove_if([&](const Entry& entry) {
    const Bytes bytes = entry.heap->memory_bytes();
    const bool fits = bytes <= limit_ - kept;
    kept += fits ? bytes : 0;
    return !fits;
  });
}

}  // namespace heaproot
