// Numbers in one, two or four bytes each: as few as the largest of them needs.
#pragma once

#include <array>

#include "base/bulk_array.h"
#include "base/cursor.h"

namespace heaproot {

class NarrowArray {
 public:
  NarrowArray() = default;
  /// Zeroed, and wide enough for numbers below `limit`.
  NarrowArray(size_t size, uint64_t limit, PageUse use = PageUse::Anywhere)
      : size_(size),
        shift_(shift_for(limit)),
        mask_(UINT32_MAX >> (32 - (8 << shift_))),
        // Every read takes four bytes.
        bytes_((size << shift_) + sizeof(uint32_t), use) {}

  static constexpr Bytes bytes_each(uint64_t limit) { return Bytes{1} << shift_for(limit); }

  size_t size() const { return size_; }
  Bytes memory_bytes() const { return bytes_.size(); }
  uint32_t operator[](size_t index) const { return load<uint32_t>(&bytes_[index << shift_]) & mask_; }
  void prefetch(size_t index) const { heaproot::prefetch(&bytes_[index << shift_]); }

  /// Threads may set distinct elements at once, to numbers below the limit. A larger one widens the whole array.
  void set(size_t index, uint32_t value) {
    if (value > mask_) [[unlikely]] {
      widen_for(value);
    }
    set_all<uint32_t>(index, {&value, 1});
  }
  /// The same for consecutive elements, all below the limit.
  template <typename Number>
  void set_all(size_t first, std::span<const Number> values) {
    if (shift_ == 0) store_all<uint8_t>(first, values);
    if (shift_ == 1) store_all<uint16_t>(first, values);
    if (shift_ == 2) store_all<uint32_t>(first, values);
  }
  void shrink(size_t size) { size_ = size; }

 private:
  static constexpr unsigned shift_for(uint64_t limit) { return (limit > 0x100 ? 1 : 0) + (limit > 0x10000 ? 1 : 0); }

  template <typename Stored, typename Number>
  void store_all(size_t first, std::span<const Number> values) {
    for (uint8_t* next = bytes_.data() + first * sizeof(Stored); const Number value : values) {
      const auto stored = static_cast<Stored>(value);
      std::memcpy(std::exchange(next, next + sizeof stored), &stored, sizeof stored);
    }
  }

  [[gnu::noinline]] void widen_for(uint32_t value) {
    NarrowArray wider(size_, uint64_t{value} + 1, PageUse::InOrder);
    for (size_t index = 0; index < size_; ++index) wider.set_all<uint32_t>(index, std::array{(*this)[index]});
    *this = std::move(wider);
  }

  size_t size_ = 0;
  unsigned shift_ = 0;
  uint32_t mask_ = 0;
  BulkArray<uint8_t> bytes_;
};

}  // namespace heaproot
