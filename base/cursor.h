// The one way to parse bytes that came from outside: little-endian, at any alignment, never out of bounds.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>

#include "base/units.h"

namespace heaproot {

static_assert(std::endian::native == std::endian::little, "every supported target and host is little-endian");

/// For hot loops whose caller has already checked the bounds.
template <typename T>
T load(const uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

inline std::string_view as_text(ByteView bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }
inline ByteView as_bytes(std::string_view text) { return {reinterpret_cast<const uint8_t*>(text.data()), text.size()}; }

/// A read past the end yields zero and leaves the cursor failed, so parse a whole record and then ask `ok()` once.
class Cursor {
 public:
  explicit Cursor(ByteView bytes, uint64_t position = 0) : bytes_(bytes) { seek(position); }

  bool ok() const { return ok_; }
  size_t position() const { return position_; }
  size_t remaining() const { return bytes_.size() - position_; }
  void invalidate() {
    ok_ = false;
    position_ = bytes_.size();
  }

  Cursor& seek(uint64_t position) {
    if (!ok_ || position > bytes_.size()) {
      invalidate();
    } else {
      position_ = position;
    }
    return *this;
  }

  Cursor& skip(uint64_t count) {
    take(count);
    return *this;
  }

  /// Stops at the end without failing, since the last record of a list often lacks its padding.
  Cursor& align(size_t alignment) { return seek(std::min<uint64_t>(align_up(position_, alignment), bytes_.size())); }

  ByteView take(uint64_t count) {
    if (count > remaining()) {
      invalidate();
      return {};
    }
    position_ += count;
    return bytes_.subspan(position_ - count, count);
  }

  template <typename T>
  T read() {
    const ByteView bytes = take(sizeof(T));
    return bytes.empty() ? T{} : load<T>(bytes.data());
  }
  uint8_t u8() { return read<uint8_t>(); }
  uint16_t u16() { return read<uint16_t>(); }
  uint32_t u32() { return read<uint32_t>(); }
  uint64_t u64() { return read<uint64_t>(); }

  /// An unsigned integer of `size` bytes, at most 8.
  uint64_t sized(size_t size) {
    uint64_t value = 0;
    const ByteView bytes = take(size);
    if (!bytes.empty()) std::memcpy(&value, bytes.data(), std::min(size, sizeof value));
    return value;
  }

  /// Text up to a NUL, which is consumed.
  std::string_view c_string() {
    const size_t length = as_text(bytes_.subspan(position_)).find('\0');
    const std::string_view text = as_text(take(length));
    skip(1);
    return text;
  }

  /// Whether `count` records of `size` bytes remain. Ask before allocating for a count from the input.
  bool fits(uint64_t count, size_t size) const { return ok_ && count <= remaining() / size; }

 private:
  ByteView bytes_;
  size_t position_ = 0;
  bool ok_ = true;
};

}  // namespace heaproot
