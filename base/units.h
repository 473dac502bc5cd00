// Names for the numbers that are easy to mix up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace heaproot {

/// A location in the target. 64 bits wide whatever the target's pointer size.
using Address = uint64_t;
using Bytes = uint64_t;
using FileOffset = uint64_t;

using ByteView = std::span<const uint8_t>;
using ByteBuffer = std::span<uint8_t>;

inline constexpr Bytes kKiB = 1024;
inline constexpr Bytes kMiB = 1024 * kKiB;
inline constexpr Bytes kGiB = 1024 * kMiB;

/// Half-open: [start, end).
struct AddressRange {
  Address start = 0;
  Address end = 0;

  Bytes size() const { return end - start; }
  bool contains(Address address) const { return address >= start && address < end; }
};

/// `alignment` is a power of two.
constexpr uint64_t align_up(uint64_t value, uint64_t alignment) { return (value + alignment - 1) & ~(alignment - 1); }
constexpr uint64_t align_down(uint64_t value, uint64_t alignment) { return value & ~(alignment - 1); }

}  // namespace heaproot
