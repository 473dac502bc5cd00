// A byte count for each node in 4 bytes. The few counts of 4 GiB and more are kept aside.
#pragma once

#include <unordered_map>

#include "base/bulk_array.h"

namespace heaproot {

class SizeArray {
 public:
  static constexpr uint32_t kLarge = UINT32_MAX;

  SizeArray() = default;
  explicit SizeArray(size_t size) : small_(size) {}

  Bytes operator[](size_t index) const {
    const uint32_t value = small_[index];
    if (value != kLarge) [[likely]] {
      return value;
    }
    return large_.at(index);
  }

  void prefetch(size_t index) const { heaproot::prefetch(&small_[index]); }

  /// Threads may set distinct elements at once, to values below `kLarge`.
  void set(size_t index, Bytes value) {
    small_[index] = static_cast<uint32_t>(std::min<Bytes>(value, kLarge));
    if (value >= kLarge) [[unlikely]] {
      large_[index] = value;
    }
  }

 private:
  BulkArray<uint32_t> small_;
  std::unordered_map<size_t, Bytes> large_;
};

}  // namespace heaproot
