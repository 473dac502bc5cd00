// A small heap as glibc 2.36 lays it out, written from malloc.c's description and not from the reader's constants.
#pragma once

#include <cstring>
#include <string>

#include "base/range_set.h"
#include "dumpreader/sources/address_space.h"

namespace heaproot::testing {

/// Bytes at an address where an arena's heap may start.
class FlatMemory final : public AddressSpace {
 public:
  static constexpr Address kStart = 0x7F00'0400'0000;

  explicit FlatMemory(std::string content) : bytes(std::move(content)) {}

  AddressRange range() const { return {kStart, kStart + bytes.size()}; }
  void put(Address address, uint64_t word) { std::memcpy(&bytes.at(address - kStart), &word, sizeof word); }

  size_t read(Address address, ByteBuffer out) const override {
    if (!range().contains(address)) return 0;
    return bytes.copy(reinterpret_cast<char*>(out.data()), out.size(), address - kStart);
  }

  std::vector<AddressRange> captured(AddressRange wanted) const override {
    std::vector<AddressRange> parts;
    add_overlap(parts, range(), wanted);
    return parts;
  }

  std::string bytes;
};

/// Three pages: a thread's arena, the main arena and a mapped block. Each arena has `kBlocks` used chunks of 64 bytes,
/// a free one of 160, another used one, and its top.
struct BuiltMalloc {
  static constexpr Bytes kPage = 4096;
  static constexpr Bytes kBlocks = 20;
  static constexpr Address kArena = FlatMemory::kStart + 48;
  static constexpr Address kFirstOfArena = FlatMemory::kStart + 0x8D0;
  static constexpr Address kFirstOfMain = FlatMemory::kStart + kPage;
  static constexpr Address kMapped = FlatMemory::kStart + 2 * kPage;

  BuiltMalloc() {
    memory.put(FlatMemory::kStart, kArena);
    memory.put(FlatMemory::kStart + 16, kPage);
    for (Address bin = kArena + 112; bin < kArena + 112 + Bytes{254} * 8; bin += 16) {
      memory.put(bin, bin - 16);
      memory.put(bin + 8, bin - 16);
    }
    memory.put(kArena + 96, add_chunks(kFirstOfArena, 4, kFirstOfMain));
    // A fence, since nothing else tells where the main arena ends and the mapped block starts.
    add_chunks(kFirstOfMain, 0, kMapped - 32);
    memory.put(kMapped - 24, 16 | 1);
    memory.put(kMapped + 8, kPage | 2);
  }

  /// Returns the last chunk.
  Address add_chunks(Address chunk, uint64_t flag, Address end) {
    for (Bytes index = 0; index < kBlocks; ++index, chunk += 64) memory.put(chunk + 8, 64 | flag | 1);
    memory.put(chunk + 8, 160 | 1);
    memory.put(chunk + 160, 160);
    memory.put(chunk + 168, 64 | flag);
    chunk += 224;
    memory.put(chunk + 8, (end - chunk) | 1);
    return chunk;
  }

  FlatMemory memory{std::string(3 * kPage, '\0')};
};

}  // namespace heaproot::testing
