#include "dumpreader/sources/address_space.h"

#include <algorithm>

namespace heaproot {

void add_overlap(std::vector<AddressRange>& parts, AddressRange part, AddressRange range) {
  part = {std::max(part.start, range.start), std::min(part.end, range.end)};
  if (part.end <= part.start) return;
  if (!parts.empty() && parts.back().end == part.start) {
    parts.back().end = part.end;
  } else {
    parts.push_back(part);
  }
}

FileAddressSpace::FileAddressSpace(File file, std::vector<Extent> extents) : file_(std::move(file)) {
  std::ranges::stable_sort(extents, {}, [](const Extent& extent) { return extent.range.start; });
  for (Extent extent : extents) {
    if (extent.range.end <= extent.range.start || extent.offset >= file_.size()) continue;
    extent.range.end = extent.range.start + std::min(extent.range.size(), file_.size() - extent.offset);
    const Address covered = extents_.empty() ? 0 : extents_.back().range.end;
    if (extent.range.end <= covered) continue;
    if (extent.range.start < covered) {
      extent.offset += covered - extent.range.start;
      extent.range.start = covered;
    }
    extents_.push_back(extent);
  }
}

std::vector<FileAddressSpace::Extent>::const_iterator FileAddressSpace::first_ending_after(Address address) const {
  return std::ranges::upper_bound(extents_, address, {}, [](const Extent& extent) { return extent.range.end; });
}

size_t FileAddressSpace::read(Address address, ByteBuffer out) const {
  size_t done = 0;
  for (auto extent = first_ending_after(address); extent != extents_.end() && done < out.size(); ++extent) {
    const Address position = address + done;
    if (!extent->range.contains(position)) break;
    const size_t wanted = std::min<Bytes>(out.size() - done, extent->range.end - position);
    done += file_.read(extent->offset + (position - extent->range.start), out.subspan(done, wanted));
  }
  return done;
}

std::vector<AddressRange> FileAddressSpace::captured(AddressRange range) const {
  std::vector<AddressRange> parts;
  for (auto extent = first_ending_after(range.start); extent != extents_.end() && extent->range.start < range.end;
       ++extent) {
    add_overlap(parts, extent->range, range);
  }
  return parts;
}

}  // namespace heaproot
