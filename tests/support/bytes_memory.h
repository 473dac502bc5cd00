// Memory that is one run of bytes.
#pragma once

#include <algorithm>

#include "dumpreader/sources/address_space.h"

namespace heaproot::testing {

class BytesMemory final : public AddressSpace {
 public:
  /// `bytes` must outlive it.
  BytesMemory(Address start, ByteView bytes) : range_{start, start + bytes.size()}, bytes_(bytes) {}

  size_t read(Address address, ByteBuffer out) const override {
    if (!range_.contains(address)) return 0;
    const ByteView part = bytes_.subspan(address - range_.start, std::min<Bytes>(out.size(), range_.end - address));
    std::ranges::copy(part, out.begin());
    return part.size();
  }

  std::vector<AddressRange> captured(AddressRange range) const override {
    std::vector<AddressRange> parts;
    add_overlap(parts, range_, range);
    return parts;
  }

 private:
  AddressRange range_;
  ByteView bytes_;
};

}  // namespace heaproot::testing
