// Records as a stream of variable-length integers. One `transfer(archive, record)` function lists a record's members
// for both directions, so that reading and writing cannot drift apart.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "base/cursor.h"

namespace heaproot {

/// Small numbers of either sign become small unsigned ones.
inline uint64_t to_zigzag(uint64_t difference) { return difference << 1 ^ (0 - (difference >> 63)); }
inline uint64_t from_zigzag(uint64_t zigzag) { return zigzag >> 1 ^ (0 - (zigzag & 1)); }

class Writer {
 public:
  void number(uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes.push_back(static_cast<uint8_t>(value | 0x80));
    bytes.push_back(static_cast<uint8_t>(value));
  }

  void blob(ByteView content) {
    number(content.size());
    bytes.insert(bytes.end(), content.begin(), content.end());
  }

  template <typename... Members>
  void operator()(const Members&... members) {
    (put(members), ...);
  }

  /// Whether records have the members that came with that version of the format.
  static bool is_at_least(uint32_t /*version*/) { return true; }

  std::vector<uint8_t> bytes;

 private:
  template <typename T>
  void put(const T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      number(static_cast<uint64_t>(value));
    } else {
      transfer(*this, const_cast<T&>(value));  // Writing changes nothing.
    }
  }
  void put(const std::string& text) { blob(as_bytes(text)); }
  template <typename T>
  void put(const std::optional<T>& value) {
    number(value.has_value());
    if (value) put(*value);
  }
  template <typename T>
  void put(const std::vector<T>& values) {
    number(values.size());
    for (const T& value : values) put(value);
  }
  template <typename Key, typename Value>
  void put(const std::map<Key, Value>& values) {
    number(values.size());
    for (const auto& [key, value] : values) (*this)(key, value);
  }
};

/// Like a Cursor, it fails for good at the first thing that does not fit.
class Reader {
 public:
  explicit Reader(ByteView bytes, uint32_t version = UINT32_MAX)
      : next_(bytes.data()), end_(bytes.data() + bytes.size()), version_(version) {}

  bool is_at_least(uint32_t version) const { return version_ >= version; }
  bool ok() const { return ok_; }
  bool finished() const { return ok_ && next_ == end_; }

  uint64_t number() {
    if (next_ != end_ && *next_ < 0x80) [[likely]] {
      return *next_++;
    }
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && next_ != end_; shift += 7) {
      value |= uint64_t{*next_ & 0x7FU} << shift;
      if (*next_++ < 0x80) return value;
    }
    return invalidate();
  }

  ByteView blob() {
    const size_t size = count();
    next_ += size;
    return {next_ - size, size};
  }

  template <typename... Members>
  void operator()(Members&... members) {
    (get(members), ...);
  }

 private:
  size_t invalidate() {
    ok_ = false;
    next_ = end_;
    return 0;
  }

  /// Of things that each take at least a byte.
  size_t count() {
    const uint64_t value = number();
    return value <= static_cast<uint64_t>(end_ - next_) ? value : invalidate();
  }

  template <typename T>
  void get(T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      const uint64_t wide = number();
      value = static_cast<T>(wide);
      if (static_cast<uint64_t>(value) != wide) invalidate();
    } else {
      transfer(*this, value);
    }
  }
  void get(std::string& text) { text = as_text(blob()); }
  template <typename T>
  void get(std::optional<T>& value) {
    if (number() != 0) get(value.emplace());
  }
  template <typename T>
  void get(std::vector<T>& values) {
    for (size_t left = count(); left > 0 && ok_; --left) get(values.emplace_back());
  }
  template <typename Key, typename Value>
  void get(std::map<Key, Value>& values) {
    for (size_t left = count(); left > 0 && ok_; --left) {
      Key key{};
      get(key);
      get(values[key]);
    }
  }

  const uint8_t* next_;
  const uint8_t* end_;
  uint32_t version_;
  bool ok_ = true;
};

}  // namespace heaproot
