#include "dumpreader/stacks/il_offsets.h"

#include <algorithm>
#include <bit>

#include "base/cursor.h"

namespace heaproot {
namespace {

constexpr size_t kLargestBounds = kMiB;
/// IL offsets are stored with this added, since the three values below 0 stand for epilog, prolog and no statement.
constexpr uint32_t kIlBias = 3;

/// Reads bits from the lowest of each byte on. Past the end they are 0, and `ok` is false.
class BitReader {
 public:
  explicit BitReader(ByteView bytes) : bytes_(bytes) {}

  bool ok() const { return position_ <= 8 * bytes_.size(); }
  size_t bytes_used() const { return (position_ + 7) / 8; }
  void skip_to_byte() { position_ = 8 * bytes_used(); }

  uint32_t bits(uint32_t count) {
    uint32_t value = 0;
    for (uint32_t bit = 0; bit < count; ++bit, ++position_) {
      if (position_ / 8 < bytes_.size()) value |= (bytes_[position_ / 8] >> position_ % 8 & 1U) << bit;
    }
    return value;
  }

  /// Three bits in each nibble, from the highest. The fourth says that more follow.
  uint32_t number() {
    uint32_t value = 0;
    for (uint32_t nibble = 8; nibble >= 8;) {
      nibble = bits(4);
      value = value << 3 | (nibble & 7);
    }
    return value;
  }

 private:
  ByteView bytes_;
  size_t position_ = 0;
};

/// The sizes of the bounds and of the variables come first.
std::optional<uint32_t> search_bounds(const ImageReader& read, uint64_t start, int major, uint32_t native_offset) {
  const size_t longest_sizes = major >= 11 ? 24 : 8;
  const auto sizes = read_bytes(read, start, longest_sizes);
  BitReader header(sizes);
  uint32_t size = header.number();
  // From .NET 11 on, a 0 says that the size follows, and then those of five other parts rather than one.
  const bool is_fat = major >= 11 && size == 0;
  if (is_fat) size = header.number();
  for (int left = is_fat ? 5 : 1; left > 0; --left) header.number();
  if (!header.ok() || size > kLargestBounds) return std::nullopt;
  const auto bytes = read_bytes(read, start + header.bytes_used(), size);
  BitReader bounds(bytes);
  uint32_t left = bounds.number();
  // From .NET 10 on, each entry has fields of one width for the whole method.
  const bool is_packed = major >= 10;
  const uint32_t native_bits = is_packed ? bounds.number() + 1 : 0;
  const uint32_t il_bits = is_packed ? bounds.number() + 1 : 0;
  if (native_bits > 32 || il_bits > 32) return std::nullopt;
  if (is_packed) bounds.skip_to_byte();

  std::optional<uint32_t> found;
  for (uint64_t native = 0; left > 0 && bounds.ok(); --left) {
    if (is_packed) bounds.bits(major >= 11 ? 3 : 2);  // What kind of place it is.
    native += is_packed ? bounds.bits(native_bits) : bounds.number();
    const uint32_t il = is_packed ? bounds.bits(il_bits) : bounds.number();
    if (!is_packed) bounds.number();
    if (native > native_offset) break;
    constexpr uint32_t kProlog = 1;
    if (il >= kIlBias || il == kProlog) found = std::max(il, kIlBias) - kIlBias;
  }
  return bounds.ok() ? found : std::nullopt;
}

/// The integers of ReadyToRun's tables: as many more bytes as the first has low bits set.
class NativeFormatReader {
 public:
  NativeFormatReader(const ImageReader& image, uint64_t start) : position(start), image_(image) {}

  std::optional<uint32_t> number() {
    const auto bytes = read_bytes(image_, position, 5);
    if (bytes.empty()) return std::nullopt;
    const auto size = static_cast<size_t>(std::min(std::countr_one(bytes[0]), 4)) + 1;
    position += size;
    return static_cast<uint32_t>(Cursor(bytes).sized(size) >> (size == 5 ? 8 : size));
  }

  /// Moves from the start of a sparse array to that element. Each block of 16 is a binary tree.
  bool seek_element(uint32_t index) {
    const auto header = number();
    if (!header || index >= *header >> 2) return false;
    const size_t width = size_t{1} << std::min(*header & 3, 2U);
    position += Cursor(read_bytes(image_, position + width * (index / 16), width)).sized(width);
    for (uint32_t bit = 8; bit != 0; bit >>= 1) {
      const uint64_t node_start = position;
      const auto node = number();
      if (!node) return false;
      const bool goes_right = (index & bit) != 0;
      if ((*node & (goes_right ? 2 : 1)) == 0) return *node == (index & 15) << 2;
      if (goes_right) position = node_start + (*node >> 2);
    }
    return true;
  }

  uint64_t position;

 private:
  const ImageReader& image_;
};

}  // namespace

std::optional<uint32_t> il_offset_in_jit_code(const ImageReader& read, int major, Arch arch, uint32_t native_offset) {
  // The flags came with on-stack replacement, and went when its part moved behind the bounds.
  if (major >= 11 || (major == 6 && arch == Arch::Arm64)) return search_bounds(read, 0, major, native_offset);
  constexpr uint8_t kHasPatchpoints = 1;
  constexpr uint8_t kHasInlineTree = 2;
  const auto u32_at = [&](uint64_t offset) -> uint64_t { return Cursor(read_bytes(read, offset, 4)).u32(); };
  const uint8_t flags = Cursor(read_bytes(read, 0, 1)).u8();
  uint64_t start = 1;
  if ((flags & kHasPatchpoints) != 0) {
    // A PatchpointInfo has the count of its locals after a word or two, then five numbers, and one for each local.
    const uint64_t count_at = major >= 10 ? 16 : major >= 7 ? 8 : 0;
    start += count_at + (major >= 7 ? 24 : 20) + 4 * u32_at(start + count_at);
  }
  if ((flags & kHasInlineTree) != 0) start += 4 + u32_at(start);
  return search_bounds(read, start, major, native_offset);
}

std::optional<uint32_t> il_offset_in_precompiled_code(const ImageReader& image, int major, uint32_t function_index,
                                                      uint32_t native_offset) {
  constexpr uint32_t kDebugInfoSection = 105;
  const auto section = find_ready_to_run_section(image, kDebugInfoSection);
  if (!section) return std::nullopt;
  NativeFormatReader reader(image, section->start);
  if (!reader.seek_element(function_index)) return std::nullopt;
  // Methods with equal information share it: each but the first says how far back it is.
  const uint64_t element = reader.position;
  const auto back = reader.number();
  if (!back) return std::nullopt;
  return search_bounds(image, *back == 0 ? reader.position : element - *back, major, native_offset);
}

}  // namespace heaproot
