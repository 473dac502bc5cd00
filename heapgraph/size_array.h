// A count for each node in a small integer. The few counts that do not fit are kept aside.
#pragma once

#include <limits>
#include <mutex>
#include <unordered_map>

#include "base/bulk_array.h"

namespace heaproot {

template <typename Small>
class MostlySmall {
 public:
  static constexpr Small kAside = std::numeric_limits<Small>::max();

  MostlySmall() = default;
  explicit MostlySmall(size_t size, PageUse use = PageUse::Anywhere) : small_(size, use) {}

  [[gnu::always_inline]] uint64_t operator[](size_t index) const {
    const Small value = small_[index];
    return value != kAside ? value : kept_aside(index);
  }

  void prefetch(size_t index) const { heaproot::prefetch(&small_[index]); }
  Bytes memory_bytes() const { return small_.size() * sizeof(Small); }

  /// Threads may set distinct elements at once, while none reads.
  void set(size_t index, uint64_t value) {
    small_[index] = static_cast<Small>(std::min<uint64_t>(value, kAside));
    if (value >= kAside) [[unlikely]] {
      keep_aside(index, value);
    }
  }

 private:
  [[gnu::noinline, gnu::cold, gnu::pure]] uint64_t kept_aside(size_t index) const { return aside_.find(index)->second; }

  [[gnu::noinline]] void keep_aside(size_t index, uint64_t value) {
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    aside_[index] = value;
  }

  BulkArray<Small> small_;
  std::unordered_map<size_t, uint64_t> aside_;
};

/// Each entry that is kept aside stands for 64 KB of heap or more.
using SizeArray = MostlySmall<uint16_t>;
/// For the sizes of whole structures.
using TotalArray = MostlySmall<uint32_t>;

}  // namespace heaproot
