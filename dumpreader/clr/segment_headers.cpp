#include "dumpreader/clr/segment_headers.h"

namespace heaproot {

std::optional<SegmentHeader> parse_segment_header(const RuntimeLayout& layout, Address address, const uint8_t* bytes) {
  constexpr Bytes kPage = 4096;
  constexpr Bytes kLargestPage = 64 * kKiB;
  constexpr Bytes kLargestPadding = 64;
  constexpr uint64_t kFrozen = 1;
  constexpr uint64_t kLarge = 8;
  constexpr uint64_t kPinned = 512;
  constexpr uint64_t kAllFlags = 0xFFFF;

  const auto word = [&](size_t offset) -> Address {
    return offset + layout.pointer_size > kShapeSize ? 0
           : layout.pointer_size == 8                ? load<uint64_t>(bytes + offset)
                                                     : load<uint32_t>(bytes + offset);
  };
  const SegmentLayout& at = layout.segment;
  const Address start = word(at.first_object);
  const Address committed = word(at.committed);
  if (committed % kPage != 0 || start < kLargestPage || start >= committed) return std::nullopt;
  // The reserved end and the highest address ever used follow the committed end.
  const Address reserved = word(at.committed + layout.pointer_size);
  const Address used = word(at.committed + 2 * layout.pointer_size);
  const Address allocated = word(at.allocated);
  const uint64_t flags = word(at.flags);
  if (reserved % kPage != 0 || reserved < committed || reserved - start > kLargestSegment || used < start ||
      used > committed || flags > kAllFlags || start % layout.object.alignment != 0 ||
      (allocated != 0 && (allocated < start || allocated > committed)))
    return std::nullopt;
  // A segment starts with its header. A region has none in it, and starts with some padding.
  const bool holds_header = address % kPage == 0 && start > address && start - address <= kLargestPage;
  if (!holds_header && (start % kPage == 0 || start % kPage > kLargestPadding)) return std::nullopt;

  using enum SegmentKind;
  const SegmentKind kind = (flags & kFrozen) != 0   ? Frozen
                           : (flags & kLarge) != 0  ? Large
                           : (flags & kPinned) != 0 ? Pinned
                                                    : Gen2;
  return SegmentHeader{{{start, std::max(start, allocated)}, kind, address}, committed};
}

void scan_memory(const AddressSpace& memory, AddressRange range, unsigned pointer_size,
                 const std::function<void(Address, const uint8_t*, size_t)>& visit) {
  constexpr size_t kWindow = 256 * kKiB;
  std::vector<uint8_t> buffer(kWindow + kShapeSize);
  for (const AddressRange part : memory.captured(range)) {
    for (Bytes done = align_up(part.start, pointer_size) - part.start; done < part.size(); done += kWindow) {
      const size_t size =
          memory.read(part.start + done, ByteBuffer(buffer).first(std::min<Bytes>(buffer.size(), part.size() - done)));
      if (size >= kShapeSize)
        visit(part.start + done, buffer.data(),
              std::min((size - kShapeSize) / pointer_size + 1, kWindow / pointer_size));
    }
  }
}

}  // namespace heaproot
