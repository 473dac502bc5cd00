#include "traces/etl/xpress.h"

#include "base/cursor.h"

namespace heaproot::traces {
namespace {

constexpr uint8_t kNoNibble = 16;

/// A length starts in 3 bits and, while those are all set, goes on in a nibble, a byte, and 2 or 4 bytes that hold it
/// whole. Two lengths share the byte of their nibbles.
uint64_t read_match_length(Cursor& cursor, uint64_t first_bits, uint8_t& spare_nibble) {
  constexpr uint64_t kShortest = 3;
  if (first_bits < 7) return kShortest + first_bits;
  uint64_t nibble = spare_nibble;
  spare_nibble = kNoNibble;
  if (nibble == kNoNibble) {
    const uint8_t both = cursor.u8();
    nibble = both & 0xF;
    spare_nibble = both >> 4;
  }
  if (nibble < 15) return kShortest + 7 + nibble;
  if (const uint8_t byte = cursor.u8(); byte < 255) return kShortest + 7 + 15 + byte;
  const uint16_t word = cursor.u16();
  return kShortest + (word != 0 ? word : cursor.u32());
}

}  // namespace

size_t unpack_xpress(ByteView packed, ByteBuffer out) {
  Cursor cursor(packed);
  uint8_t spare_nibble = kNoNibble;
  size_t size = 0;
  while (size < out.size()) {
    const uint32_t matches = cursor.u32();
    for (uint32_t bit = 1U << 31; bit != 0 && size < out.size(); bit >>= 1) {
      if ((matches & bit) == 0) {
        out[size] = cursor.u8();
        if (!cursor.ok()) return size;
        ++size;
        continue;
      }
      const uint16_t match = cursor.u16();
      const size_t distance = (match >> 3) + 1;
      const size_t end = std::min<uint64_t>(size + read_match_length(cursor, match & 7, spare_nibble), out.size());
      if (!cursor.ok() || distance > size) return size;
      for (; size < end; ++size) out[size] = out[size - distance];
    }
  }
  return size;
}

}  // namespace heaproot::traces
