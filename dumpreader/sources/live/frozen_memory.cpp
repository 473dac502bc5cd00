#include "dumpreader/sources/live/frozen_memory.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/memory_limits.h"
#include "base/text.h"

namespace heaproot {
namespace {

constexpr Bytes kPiece = 2 * kMiB;

}  // namespace

Result<CopySpace> CopySpace::reserve(Bytes bytes, Bytes memory_limit, const Work& work) {
  CopySpace space;
  // The graph of a heap of small objects is about as large as the heap.
  if (2 * bytes > memory_limit) {
    if (available_temporary_disk() < bytes) {
      return fail(
          ErrorCode::LimitExceeded,
          fmt::format("a copy of the {} heap fits neither in the {} of memory that is free nor on disk in {}; the "
                      "process was not stopped",
                      format_bytes(bytes), format_bytes(memory_limit), temporary_folder()),
          {{"Set TMPDIR to a folder on a disk with that much room, or run heaproot outside the container.", ""}});
    }
    HR_TRY(file, File::temporary());
    space.file_ = std::move(file);
    return space;
  }
  // The heap may grow until the pause. Room for that costs nothing unless it is used.
  space.buffer_ = BulkArray<uint8_t>(2 * bytes + 256 * kMiB);
  work.for_each("Preparing", bytes / kPiece + 1, [&](size_t piece, unsigned) {
    for (Bytes offset = 0; offset < kPiece; offset += 4096) space.buffer_[piece * kPiece + offset] = 0;
  });
  return space;
}

Status FrozenMemory::copy(const std::vector<AddressRange>& ranges, CopySpace space, unsigned threads) {
  return add_copy(ranges, std::move(space), threads, deadline_);
}

bool FrozenMemory::copy_if_in_time(const RangeSet& ranges, RangeSet untouched, CopySpace space, unsigned threads,
                                   Clock::time_point deadline) {
  if (!add_copy(ranges.ranges(), std::move(space), threads, deadline)) return false;
  if (Clock::now() > deadline) {
    copies_.back().extents.clear();  // Freeing its space would lengthen the pause.
    return false;
  }
  untouched_ = std::move(untouched);
  return true;
}

Status FrozenMemory::add_copy(const std::vector<AddressRange>& ranges, CopySpace space, unsigned threads,
                              Clock::time_point deadline) {
  std::vector<Extent> pieces;
  Bytes total = 0;
  for (const AddressRange range : ranges) {
    const Address start = std::max(align_down(range.start, kPage), pieces.empty() ? 0 : pieces.back().range.end);
    for (const AddressRange part : live_->captured({start, align_up(range.end, kPage)})) {
      for (Address address = part.start; address < part.end; address += kPiece) {
        total += pieces.emplace_back(Extent{{address, std::min(address + kPiece, part.end)}, total}).range.size();
      }
    }
  }
  // What could not be read is left out, so that it is not taken for zeros.
  const auto fetch = [&](Extent& piece, uint8_t* out) {
    piece.range.end =
        piece.range.start + (Clock::now() > deadline ? 0 : live_->read(piece.range.start, {out, piece.range.size()}));
  };
  if (space.file_) {
    std::vector<uint8_t> buffer(kPiece);
    for (Extent& piece : pieces) {
      fetch(piece, buffer.data());
      piece.offset = space.file_->size();
      HR_CHECK(space.file_->append(ByteView(buffer).first(piece.range.size())));
    }
  } else {
    if (total > space.buffer_.size()) space.buffer_ = BulkArray<uint8_t>(total);
    Work{.threads = threads}.for_each("", pieces.size(), [&](size_t piece, unsigned) {
      fetch(pieces[piece], space.buffer_.data() + pieces[piece].offset);
    });
  }
  copies_.push_back({std::move(space), std::move(pieces)});
  return {};
}

size_t FrozenMemory::read(Address address, ByteBuffer out) const {
  size_t done = 0;
  while (done < out.size()) {
    const Address position = address + done;
    size_t count = read_copied(position, out.subspan(done));
    if (count == 0)
      count = read_page(position, out.subspan(done, std::min<Bytes>(out.size() - done, kPage - position % kPage)));
    if (count == 0) break;
    done += count;
  }
  return done;
}

size_t FrozenMemory::read_copied(Address address, ByteBuffer out) const {
  for (const auto& [space, extents] : copies_) {
    const auto extent =
        std::ranges::upper_bound(extents, address, {}, [](const Extent& item) { return item.range.end; });
    if (extent == extents.end() || !extent->range.contains(address)) continue;
    const ByteBuffer part = out.first(std::min<Bytes>(out.size(), extent->range.end - address));
    const Bytes offset = extent->offset + (address - extent->range.start);
    if (space.file_) return space.file_->read(offset, part);
    std::copy_n(space.buffer_.data() + offset, part.size(), part.data());
    return part.size();
  }
  const AddressRange zeros = untouched_.range_at(address);
  const ByteBuffer part = out.first(zeros.size() == 0 ? 0 : std::min<Bytes>(out.size(), zeros.end - address));
  std::ranges::fill(part, 0);
  return part.size();
}

size_t FrozenMemory::read_page(Address address, ByteBuffer out) const {
  const Address start = align_down(address, kPage);
  auto page = pages_.find(start);
  if (page == pages_.end()) {
    if (!paused_) return live_->read(address, out);
    Page bytes;
    if (is_late() || live_->read(start, bytes) != kPage) return 0;
    page = pages_.emplace(start, bytes).first;
  }
  std::copy_n(page->second.begin() + static_cast<ptrdiff_t>(address - start), out.size(), out.begin());
  return out.size();
}

}  // namespace heaproot
