#include "analysis/heaps/heap_cache.h"

#include <algorithm>

#include "dumpreader/unpack/input_path.h"
#include "heapgraph/input/open_input.h"

namespace heaproot {

/// Lets one thread at a time look up or load a path.
class HeapCache::PathLock {
 public:
  PathLock(HeapCache& cache, const std::string& path) : cache_(cache), path_(path) {
    std::unique_lock lock(cache_.mutex_);
    cache_.path_unlocked_.wait(lock, [&] { return !cache_.locked_paths_.contains(path_); });
    cache_.locked_paths_.insert(path_);
  }
  PathLock(const PathLock&) = delete;
  PathLock& operator=(const PathLock&) = delete;
  ~PathLock() {
    const std::lock_guard lock(cache_.mutex_);
    cache_.locked_paths_.erase(path_);
    cache_.path_unlocked_.notify_all();
  }

 private:
  HeapCache& cache_;
  const std::string& path_;
};

Result<std::shared_ptr<LoadedHeap>> HeapCache::find_or_load(const std::string& path, const InputOptions& options,
                                                            const Load& load) {
  if (std::shared_ptr<LoadedHeap> heap = kept(path)) return heap;
  const InputPath parts(path);
  std::error_code problem;
  Origin origin{.size = std::filesystem::file_size(parts.file, problem),
                .binaries = options.binaries,
                .layout = options.layout,
                .app_patterns = options.app_patterns,
                .managed_only = options.capture.managed_only};
  if ((problem && !parts.is_standard_input()) || is_process_input(path)) return load();
  origin.written = std::filesystem::last_write_time(parts.file, problem);

  const PathLock path_lock(*this, path);
  if (std::shared_ptr<LoadedHeap> known = find(path, origin)) return known;
  HR_TRY(heap, load());
  {
    const std::lock_guard lock(mutex_);
    entries_.push_front({std::move(origin), heap});
  }
  trim();
  return heap;
}

std::shared_ptr<LoadedHeap> HeapCache::find(const std::string& path, const Origin& origin) {
  const std::lock_guard lock(mutex_);
  const auto known = std::ranges::find(entries_, path, [](const Entry& entry) { return entry.heap->path; });
  if (known == entries_.end()) return nullptr;
  if (known->origin != origin) {
    entries_.erase(known);
    return nullptr;
  }
  entries_.splice(entries_.begin(), entries_, known);
  return known->heap;
}

void HeapCache::keep(std::shared_ptr<LoadedHeap> heap) {
  const std::lock_guard lock(mutex_);
  entries_.remove_if([&](const Entry& entry) { return entry.heap == heap; });
  const std::string path = heap->path;
  kept_[path] = std::move(heap);
}

std::shared_ptr<LoadedHeap> HeapCache::kept(const std::string& path) const {
  const std::lock_guard lock(mutex_);
  const auto found = kept_.find(path);
  return found == kept_.end() ? nullptr : found->second;
}

void HeapCache::trim() {
  const std::lock_guard lock(mutex_);
  Bytes taken = 0;
  entries_.remove_if([&](const Entry& entry) {
    const Bytes bytes = entry.heap->memory_bytes();
    const bool fits = bytes <= limit_ - taken;
    taken += fits ? bytes : 0;
    return !fits;
  });
}

void HeapCache::clear() {
  const std::lock_guard lock(mutex_);
  entries_.clear();
}

bool HeapCache::empty() const {
  const std::lock_guard lock(mutex_);
  return entries_.empty();
}

}  // namespace heaproot
