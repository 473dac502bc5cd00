#include "dumpreader/clr/memory_reader.h"

#include "base/text.h"

namespace heaproot {
namespace {

constexpr size_t kLineSize = 1024;
constexpr size_t kLineCount = 4093;  // Prime, because the runtime's blocks are aligned to large powers of two.

}  // namespace

MemoryReader::MemoryReader(const AddressSpace& memory, unsigned pointer_size)
    : memory_(memory), pointer_size_(pointer_size), lines_(kLineCount), cache_(kLineCount * kLineSize) {}

bool MemoryReader::read(Address address, ByteBuffer out) {
  const Address start = align_down(address, kLineSize);
  const size_t within = address - start;
  if (within + out.size() <= kLineSize) {
    const size_t index = start / kLineSize % kLineCount;
    const ByteBuffer bytes = ByteBuffer(cache_).subspan(index * kLineSize, kLineSize);
    if (lines_[index].start != start) lines_[index] = {start, memory_.read(start, bytes)};
    if (within + out.size() <= lines_[index].valid) {
      std::ranges::copy(bytes.subspan(within, out.size()), out.begin());
      return true;
    }
  }
  // A captured range need not start on a page.
  return memory_.read(address, out) == out.size();
}

MaybeAddress MemoryReader::follow(MaybeAddress base, const std::vector<int>& offsets) {
  for (const int offset : offsets) base = pointer(base, offset);
  return base;
}

std::vector<Address> MemoryReader::words(AddressRange range) const {
  std::vector<Address> found;
  for (const AddressRange part : memory_.captured(range)) {
    const Address start = align_up(part.start, pointer_size_);
    if (start >= part.end) continue;
    std::vector<uint8_t> bytes(part.end - start);
    bytes.resize(memory_.read(start, bytes));
    for (Cursor cursor(bytes); cursor.fits(1, pointer_size_);) found.push_back(cursor.sized(pointer_size_));
  }
  return found;
}

std::string MemoryReader::c_string(MaybeAddress start, size_t limit) {
  std::string text;
  while (text.size() < limit) {
    const uint8_t letter = u8(start, std::ssize(text)).value_or(0);
    if (letter == 0) break;
    text += static_cast<char>(letter);
  }
  return text;
}

std::string MemoryReader::wide_string(MaybeAddress start, size_t limit) {
  std::vector<uint8_t> bytes;
  while (bytes.size() < 2 * limit) {
    const uint16_t unit = u16(start, static_cast<int64_t>(bytes.size())).value_or(0);
    if (unit == 0) break;
    bytes.insert(bytes.end(), {static_cast<uint8_t>(unit), static_cast<uint8_t>(unit >> 8)});
  }
  return utf16_to_utf8(bytes);
}

}  // namespace heaproot
