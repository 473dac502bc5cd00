#include "base/spill.h"

#include <condition_variable>
#include <cstdlib>
#include <map>
#include <mutex>
#include <new>
#include <optional>
#include <thread>

#include "base/pages.h"

namespace heaproot {
namespace {

// Small arrays stay on the C heap, where they are cheaper and the sanitizers check their bounds.
constexpr size_t kSmallestMapping = 4 * kMiB;

class LargeArrays {
 public:
  void* allocate(size_t bytes, PageUse use) {
    std::unique_lock lock(mutex_);
    if (belongs_on_disk(bytes, use)) {
      // Making room on disk takes a while, in which pages must still be given back.
      lock.unlock();
      return allocate_on_disk(bytes, use);
    }
    void* pages = map_memory(bytes, use);
    if (pages == nullptr) throw std::bad_alloc();
    in_memory_ += bytes;
    return pages;
  }

  void free(void* pages, size_t bytes) {
    bool of_file = false;
    {
      const std::lock_guard lock(mutex_);
      of_file = files_.erase(pages) > 0;
      (of_file ? on_disk_ : in_memory_) -= bytes;
    }
    unmap_pages(pages, bytes, of_file);
  }

  void set_limit(std::optional<Bytes> limit) {
    const std::lock_guard lock(mutex_);
    limit_ = limit;
    most_on_disk_ = 0;
  }
  bool has_limit() {
    const std::lock_guard lock(mutex_);
    return limit_.has_value();
  }
  Bytes most_on_disk() {
    const std::lock_guard lock(mutex_);
    return most_on_disk_;
  }

 private:
  /// Of the limit. The rest is for the pages of files, and for what is allocated in small pieces.
  static constexpr Bytes kPercentForArrays = 70;
  /// What lies between this and the limit is for the pages that are touched between two checks, at 2 MB a fault.
  static constexpr Bytes kPercentToReleaseAt = 70;
  static constexpr std::chrono::milliseconds kBetweenChecks{4};

  bool belongs_on_disk(size_t bytes, PageUse use) const {
    if (!limit_ || use == PageUse::Sparse) return false;
    // An array that has not been touched yet is not resident.
    return use == PageUse::InOrder ||
           std::max(in_memory_, resident_memory().own) + bytes > *limit_ / 100 * kPercentForArrays;
  }

  void* allocate_on_disk(size_t bytes, PageUse use) {
    void* pages = map_temporary_file(bytes, use);
    if (pages == nullptr) throw std::bad_alloc();
    const std::lock_guard lock(mutex_);
    if (!releaser_.joinable()) releaser_ = std::jthread([this](const std::stop_token& stop) { release_until(stop); });
    files_[pages] = bytes;
    most_on_disk_ = std::max(most_on_disk_, on_disk_ += bytes);
    wake_.notify_one();
    return pages;
  }

  void release_until(const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(kBetweenChecks)) {
      std::unique_lock lock(mutex_);
      if (!wake_.wait(lock, stop, [&] { return limit_ && !files_.empty(); })) return;
      if (resident_memory().all < limit_.value_or(0) / 100 * kPercentToReleaseAt) continue;
      for (const auto& [pages, bytes] : files_) release_file_pages(pages, bytes);
    }
  }

  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::optional<Bytes> limit_;
  std::map<void*, size_t> files_;
  Bytes in_memory_ = 0;
  Bytes on_disk_ = 0;
  Bytes most_on_disk_ = 0;
  /// Last, so that it stops before the rest goes.
  std::jthread releaser_;
};

LargeArrays& large_arrays() {
  static LargeArrays arrays;
  return arrays;
}

}  // namespace

void* allocate_pages(size_t bytes, PageUse use) {
  if (bytes >= kSmallestMapping) return large_arrays().allocate(bytes, use);
  void* block = std::calloc(bytes, 1);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void free_pages(void* pages, size_t bytes) {
  if (bytes >= kSmallestMapping) {
    large_arrays().free(pages, bytes);
  } else {
    std::free(pages);
  }
}

void start_spilling(Bytes limit) { large_arrays().set_limit(limit); }
void stop_spilling() { large_arrays().set_limit(std::nullopt); }
bool is_spilling() { return large_arrays().has_limit(); }
Bytes most_spilled() { return large_arrays().most_on_disk(); }

}  // namespace heaproot
