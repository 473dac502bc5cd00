// Arrays with an element per object or reference. They come zeroed straight from the OS, in huge pages where it has
// them, so that random access misses the TLB less, untouched parts cost nothing, and freeing lowers the resident size.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/units.h"

namespace heaproot {

enum class PageUse : uint8_t {
  Anywhere,
  /// Mostly in passes from start to end, so these are the first to go to disk when memory is short.
  InOrder,
  /// Few parts are ever touched, which huge pages would multiply.
  Sparse,
};

/// Zeroed memory; throws std::bad_alloc.
void* allocate_pages(size_t bytes, PageUse use);
void free_pages(void* pages, size_t bytes);

/// Starts loading memory that will be needed shortly.
inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
  // GCC takes a function that only prefetches for one without effect, and drops calls of it.
  __asm__ volatile("");
#endif
}

template <typename T>
class BulkArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  BulkArray() = default;
  explicit BulkArray(size_t size, PageUse use = PageUse::Anywhere) : BulkArray(size, size, use) {}
  BulkArray(BulkArray&& other) noexcept { swap(other); }
  BulkArray& operator=(BulkArray&& other) noexcept {
    BulkArray(std::move(other)).swap(*this);
    return *this;
  }
  BulkArray(const BulkArray&) = delete;
  BulkArray& operator=(const BulkArray&) = delete;
  ~BulkArray() {
    if (data_ != nullptr) free_pages(data_, capacity_ * sizeof(T));
  }

  /// Empty, with room for `capacity` elements.
  static BulkArray with_capacity(size_t capacity, PageUse use = PageUse::Anywhere) {
    return BulkArray(0, capacity, use);
  }
  static BulkArray copy_of(std::span<const T> values) {
    BulkArray copy(values.size());
    std::ranges::copy(values, copy.begin());
    return copy;
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t index) { return data_[index]; }
  const T& operator[](size_t index) const { return data_[index]; }
  T& back() { return data_[size_ - 1]; }

  /// Within the capacity: the array never moves.
  void push_back(const T& value) { data_[size_++] = value; }
  void pop_back() { --size_; }
  void shrink(size_t size) { size_ = size; }

 private:
  BulkArray(size_t size, size_t capacity, PageUse use)
      : data_(capacity == 0 ? nullptr : static_cast<T*>(allocate_pages(capacity * sizeof(T), use))),
        size_(size),
        capacity_(capacity) {}

  void swap(BulkArray& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  T* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

/// For a list that may grow as long as a BulkArray, and so must be able to go to disk too.
template <typename T>
struct PageAllocator {
  using value_type = T;

  PageAllocator() = default;
  template <typename Other>
  explicit PageAllocator(PageAllocator<Other> /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(allocate_pages(count * sizeof(T), PageUse::InOrder)); }
  void deallocate(T* items, size_t count) { free_pages(items, count * sizeof(T)); }
  bool operator==(const PageAllocator&) const = default;
};

template <typename T>
using BulkVector = std::vector<T, PageAllocator<T>>;

/// Calls `visit(first + n)` for each bit n of `word` that is set, from the lowest.
template <typename Index, typename Visit>
void for_each_bit(uint64_t word, Index first, Visit visit) {
  for (; word != 0; word &= word - 1) visit(static_cast<Index>(first + std::countr_zero(word)));
}

class Bitset {
 public:
  Bitset() = default;
  explicit Bitset(size_t size) : words_(size / 64 + 1) {}

  bool test(size_t index) const { return ((words_[index / 64] >> (index % 64)) & 1) != 0; }
  void set(size_t index) { words_[index / 64] |= uint64_t{1} << (index % 64); }
  void clear(size_t index) { words_[index / 64] &= ~(uint64_t{1} << (index % 64)); }
  /// Sets the bit and says whether it was clear.
  bool insert(size_t index) {
    const bool fresh = !test(index);
    set(index);
    return fresh;
  }
  /// The same, while other threads may do so too.
  bool insert_shared(size_t index) {
    const std::atomic_ref word(words_[index / 64]);
    const uint64_t bit = uint64_t{1} << (index % 64);
    return (word.load(std::memory_order_relaxed) & bit) == 0 && (word.fetch_or(bit) & bit) == 0;
  }
  std::span<const uint64_t> words() const { return words_; }
  std::span<uint64_t> words() { return words_; }
  size_t count() const {
    size_t sum = 0;
    for (const uint64_t word : words_) sum += std::popcount(word);
    return sum;
  }

  Bitset copy() const {
    Bitset same;
    same.words_ = BulkArray<uint64_t>::copy_of(words_);
    return same;
  }

 private:
  BulkArray<uint64_t> words_;
};

}  // namespace heaproot
