#include "dumpreader/native/counted_pages.h"

#include <algorithm>
#include <cstring>

namespace heaproot {
namespace {

constexpr Bytes kCountedPage = 4096;
constexpr Bytes kPieceOfDump = 256 * kKiB;
/// A dump holds all 8 MB of each stack. Once a stack is zeros for a whole piece, no deeper call was made.
constexpr Bytes kPieceOfStack = 32 * kKiB;

/// Adds the parts of `piece` whose pages are not all zeros, and says whether there were any.
bool add_written(const AddressSpace& memory, AddressRange piece, std::vector<uint8_t>& buffer,
                 std::vector<AddressRange>& written) {
  static constexpr std::array<uint8_t, kCountedPage> kZeros{};
  buffer.resize(kPieceOfDump);
  const size_t size = memory.read(piece.start, ByteBuffer(buffer).first(piece.size()));
  const size_t before = written.size();
  for (size_t offset = 0; offset < size; offset += kCountedPage) {
    const size_t length = std::min<size_t>(kCountedPage, size - offset);
    if (std::memcmp(kZeros.data(), &buffer[offset], length) != 0)
      written.push_back({piece.start + offset, piece.start + offset + length});
  }
  return written.size() > before;
}

RangeSet written_pages(const AddressSpace& memory, const RangeSet& ranges, const Work& work) {
  std::vector<AddressRange> pieces;
  for (const AddressRange range : ranges) {
    for (Bytes done = 0; done < range.size(); done += kPieceOfDump)
      pieces.push_back({range.start + done, range.start + done + std::min(kPieceOfDump, range.size() - done)});
  }
  std::vector<std::vector<uint8_t>> buffers(work.threads);
  std::vector<std::vector<AddressRange>> written(work.threads);
  work.for_each("Reading native memory", pieces.size(), [&](size_t piece, unsigned worker) {
    add_written(memory, pieces[piece], buffers[worker], written[worker]);
  });
  RangeSet all;
  for (std::vector<AddressRange>& some : written) all = all | RangeSet(std::move(some));
  return all;
}

RangeSet written_stacks(const AddressSpace& memory, const MemoryMap& map) {
  std::vector<uint8_t> buffer;
  std::vector<AddressRange> written = map.used_stacks;
  for (const AddressRange used : map.used_stacks) {
    const AddressRange stack = map.stacks.range_at(used.start);
    for (Address end = align_down(used.start, kCountedPage); end > stack.start && stack.size() > 0;) {
      const AddressRange piece{end - std::min(kPieceOfStack, end - stack.start), end};
      if (!add_written(memory, piece, buffer, written)) break;
      end = piece.start;
    }
  }
  return RangeSet(std::move(written));
}

}  // namespace

CountedPages count_pages(const Target& target, const MemoryMap& map, const Work& work) {
  if (target.residency) return {MemoryBasis::Resident, target.residency->pages};
  if (target.regions_are_committed) {
    RangeSet committed;
    for (const MemoryRegion& region : target.regions) committed.append(region.range);
    return {MemoryBasis::Committed, std::move(committed)};
  }

  const RangeSet captured(target.memory->captured({0, UINT64_MAX}));
  RangeSet in_full = map.gc_objects | map.gc_spare | map.images;
  // The ends of a free chunk share their pages with blocks.
  if (map.malloc) {
    RangeSet free_pages;
    for (const AddressRange range : map.malloc->free)
      free_pages.append({align_up(range.start, kCountedPage), align_down(range.end, kCountedPage)});
    in_full = in_full | (map.malloc->owned - free_pages);
  }
  const RangeSet written = written_pages(*target.memory, captured - in_full - map.stacks, work);
  return {MemoryBasis::InDump, (in_full | written | written_stacks(*target.memory, map)) & captured};
}

}  // namespace heaproot
