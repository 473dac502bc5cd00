#include "dumpreader/clr/unswept.h"

#include <algorithm>

namespace heaproot {

void Unswept::add(MemoryReader& memory, const SegmentLayout& at, const SweepState& sweep, Address header,
                  AddressRange objects) {
  constexpr Address kSweptFlag = 16;
  if ((memory.pointer(header, at.flags).value_or(kSweptFlag) & kSweptFlag) != 0) return;
  // The end that the segment had when the sweep began follows its link. What lies beyond came later, and has no marks.
  const Address old_end = memory.pointer(header, at.next + memory.pointer_size()).value_or(0);
  // The sweep clears each mark as it passes, and that of the object which it is at may be gone already.
  const bool is_under_way = sweep.next_object >= objects.start && sweep.next_object <= objects.end;
  const Address start = std::max(is_under_way ? sweep.next_object : objects.start, sweep.marked.start) + 1;
  const Address end = std::min({old_end, objects.end, sweep.marked.end});
  if (start >= end) return;

  bytes_per_mark_ = Bytes{2} * memory.pointer_size();
  const Bytes per_byte = 8 * bytes_per_mark_;
  // The array's address is biased, so that it can be indexed as though it covered all memory.
  const AddressRange bytes{sweep.mark_array + start / per_byte, sweep.mark_array + end / per_byte + 1};
  const std::vector<AddressRange> parts = memory.space().captured(bytes);
  if (parts.empty() || parts.front().start != bytes.start) return;
  Stretch stretch{start, std::vector<uint8_t>(parts.front().size())};
  stretch.marks.resize(memory.space().read(bytes.start, stretch.marks));
  stretches_[end] = std::move(stretch);
}

bool Unswept::is_dead(Address object) const {
  const auto found = stretches_.upper_bound(object);
  if (found == stretches_.end() || object < found->second.start) return false;
  const Stretch& stretch = found->second;
  const Bytes bit = object / bytes_per_mark_;
  const Bytes index = bit / 8 - stretch.start / bytes_per_mark_ / 8;
  return index < stretch.marks.size() && (stretch.marks[index] >> bit % 8 & 1) == 0;
}

}  // namespace heaproot
