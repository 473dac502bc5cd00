// Small reads of the runtime's own structures, through a cache. For one thread.
// A read takes a base that may itself be missing or null, and is then missing too, so that a chain of pointers needs
// one check at its end.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/cursor.h"
#include "dumpreader/sources/address_space.h"

namespace heaproot {

using MaybeAddress = std::optional<Address>;

class MemoryReader {
 public:
  MemoryReader(const AddressSpace& memory, unsigned pointer_size);

  const AddressSpace& space() const { return memory_; }
  unsigned pointer_size() const { return pointer_size_; }

  /// All of `out` or failure.
  bool read(Address address, ByteBuffer out);

  template <typename T>
  std::optional<T> value(MaybeAddress base, int64_t offset = 0) {
    T result{};
    if (!base || *base == 0 || !read(*base + offset, {reinterpret_cast<uint8_t*>(&result), sizeof result})) return {};
    return result;
  }
  std::optional<uint8_t> u8(MaybeAddress base, int64_t offset = 0) { return value<uint8_t>(base, offset); }
  std::optional<uint16_t> u16(MaybeAddress base, int64_t offset = 0) { return value<uint16_t>(base, offset); }
  std::optional<uint32_t> u32(MaybeAddress base, int64_t offset = 0) { return value<uint32_t>(base, offset); }

  MaybeAddress pointer(MaybeAddress base, int64_t offset = 0) {
    return pointer_size_ == 8 ? value<uint64_t>(base, offset) : MaybeAddress(u32(base, offset));
  }
  /// Element `index` of an array of pointers.
  MaybeAddress element(MaybeAddress array, int64_t index) { return pointer(array, index * pointer_size_); }
  /// Loads a pointer at each offset in turn.
  MaybeAddress follow(MaybeAddress base, const std::vector<int>& offsets);

  /// The pointer-sized words of `range` that were captured.
  std::vector<Address> words(AddressRange range) const;

  /// Zero-terminated, of at most `limit` bytes.
  std::string c_string(MaybeAddress start, size_t limit);
  /// Zero-terminated UTF-16 of at most `limit` units, as UTF-8.
  std::string wide_string(MaybeAddress start, size_t limit);

 private:
  struct Line {
    Address start = 1;
    size_t valid = 0;
  };

  const AddressSpace& memory_;
  unsigned pointer_size_;
  std::vector<Line> lines_;
  std::vector<uint8_t> cache_;
};

/// Present and not null.
inline bool is_set(MaybeAddress address) { return address.value_or(0) != 0; }

}  // namespace heaproot
