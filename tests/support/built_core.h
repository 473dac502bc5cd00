#pragma once

#include <cstdint>
#include <string>

namespace heaproot::testing {

template <typename T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Built from the system's own structures, so that no offset is shared with the reader. It has one thread, and `count`
/// ranges of 16 bytes, each filled with the low byte of its number, at 0x1000 and then every 32 bytes.
std::string small_core(uint32_t count);

std::string gzip(const std::string& bytes);
std::string zstd(const std::string& bytes);

}  // namespace heaproot::testing
