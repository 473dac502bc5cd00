// Reads of 64-bit words at mostly rising addresses, through one buffer. For one thread.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "base/cursor.h"
#include "dumpreader/sources/address_space.h"

namespace heaproot {

class WindowReader {
 public:
  /// A small `window` suits scattered reads.
  explicit WindowReader(const AddressSpace& memory, size_t window = 64 * kKiB) : memory_(memory), buffer_(window) {}

  const AddressSpace& space() const { return memory_; }

  /// The start of `range`: at least a word of it, or nothing if that is missing. Valid until the next call.
  ByteView view(AddressRange range) {
    if (address_ > range.start || range.start - address_ + 8 > size_) [[unlikely]] {
      address_ = range.start;
      size_ = memory_.read(address_, buffer_);
      if (size_ < 8) return {};
    }
    const size_t offset = range.start - address_;
    return {buffer_.data() + offset, static_cast<size_t>(std::min<Bytes>(size_ - offset, range.size()))};
  }

  std::optional<uint64_t> word(Address address) {
    const ByteView bytes = view({address, address + 8});
    return bytes.size() == 8 ? std::optional(load<uint64_t>(bytes.data())) : std::nullopt;
  }

  /// Calls `visit(address, word)` for the words of `range` that point into `targets`, up to the first that is missing.
  template <typename Visit>
  void for_each_pointer(AddressRange range, AddressRange targets, Visit visit) {
    while (range.start < range.end && range.size() >= 8) {
      const ByteView bytes = view(range);
      if (bytes.size() < 8) return;
      for (size_t offset = 0; offset + 8 <= bytes.size(); offset += 8) {
        const auto value = load<uint64_t>(bytes.data() + offset);
        if (value - targets.start < targets.size()) [[unlikely]] {
          visit(range.start + offset, value);
        }
      }
      range.start += align_down(bytes.size(), 8);
    }
  }

 private:
  const AddressSpace& memory_;
  std::vector<uint8_t> buffer_;
  Address address_ = 0;
  size_t size_ = 0;
};

}  // namespace heaproot
