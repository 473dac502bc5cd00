#include "dumpreader/clr/object_index.h"

#include <algorithm>

#include "base/memory_need.h"

namespace heaproot {

ObjectIndex::ObjectIndex(const AddressSpace& memory, const std::vector<Segment>& segments, unsigned alignment)
    : shift_(std::countr_zero(alignment)) {
  constexpr Bytes kLargestGap = 64 * kMiB;
  for (const Segment& segment : segments) {
    for (const AddressRange part : memory.captured(segment.objects)) {
      if (spans_.empty() || part.start - (spans_.back().start + spans_.back().size) > kLargestGap) {
        spans_.push_back({align_down(part.start, alignment)});
      }
      spans_.back().size = part.end - spans_.back().start;
    }
  }
  size_t cell_count = 0;
  for (Span& span : spans_) {
    span.first_cell = cell_count;
    cell_count += (span.size >> shift_) / 32 + 1;
  }
  require_memory(cell_count * sizeof(Cell));
  cells_ = BulkArray<Cell>(cell_count);
}

void ObjectIndex::finish() {
  uint32_t objects = 0;
  for (Cell& cell : cells_) {
    cell.objects_before = objects;
    objects += std::popcount(cell.starts);
  }
}

ObjectIndex::Span ObjectIndex::span_at(Address address) const {
  const auto span =
      std::ranges::upper_bound(spans_, address, {}, [](const Span& item) { return item.start + item.size; });
  return span != spans_.end() && address >= span->start ? *span : Span{};
}

}  // namespace heaproot
