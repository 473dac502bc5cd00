#include "dumpreader/clr/gc_memory.h"

#include <algorithm>
#include <set>

#include "dumpreader/clr/segment_headers.h"

namespace heaproot {
namespace {

constexpr Bytes kGcPage = 4096;
constexpr Bytes kMostGcVariables = 16 * kMiB;

/// Under a hard limit, the GC reserves this many times the limit for regions.
constexpr Bytes kReservationPerLimit = 5;
/// It rounds the reservation to whole regions, of which a large one has up to this size.
constexpr Bytes kReservationRounding = 32 * kMiB;
/// Without one it reserves at least this.
constexpr Bytes kUnlimitedReservation = 255 * kGiB;

/// The tables start with a card_table_info. These are the positions of its size and of the bounds of the heap.
struct TablesHeader {
  int size;
  int lowest_address;
};
constexpr std::array kTablesHeaders = {TablesHeader{1, 3}, TablesHeader{6, 1}};

std::optional<GcReservation> reservation_at(MemoryReader& memory, Address start, AddressRange heap) {
  if (memory.u32(start).value_or(0) - 1 >= UINT16_MAX) return std::nullopt;  // A count of references.
  for (const TablesHeader at : kTablesHeaders) {
    const AddressRange covered{memory.element(start, at.lowest_address).value_or(0),
                               memory.element(start, at.lowest_address + 1).value_or(0)};
    const Bytes size = memory.element(start, at.size).value_or(0);
    if (covered.start != 0 && covered.start % kGcPage == 0 && covered.start <= heap.start && heap.end <= covered.end &&
        covered.end % kGcPage == 0 && size > kGcPage && size < covered.size() / 16)
      return GcReservation{covered, {start, start + align_up(size, kGcPage)}};
  }
  return std::nullopt;
}

/// The limit is in no table of the runtime's, so it is the variable that best explains the reservation.
std::optional<Bytes> hard_limit_among(const std::vector<Address>& variables, Bytes reserved) {
  if (reserved >= kUnlimitedReservation || variables.empty()) return std::nullopt;
  const auto distance = [&](Bytes value) {
    return std::max(value, reserved / kReservationPerLimit) - std::min(value, reserved / kReservationPerLimit);
  };
  const Bytes nearest = std::ranges::min(variables, {}, distance);
  return distance(nearest) <= kReservationRounding / kReservationPerLimit ? std::optional(nearest) : std::nullopt;
}

}  // namespace

GcReservation find_gc_reservation(const Target& target, MemoryReader& memory, const Runtime& runtime,
                                  const GcHeap& gc) {
  AddressRange heap{UINT64_MAX, 0};
  for (const Segment& segment : gc.segments) {
    if (segment.kind != SegmentKind::Frozen)
      heap = {std::min(heap.start, segment.objects.start), std::max(heap.end, segment.objects.end)};
  }
  const Address first = runtime.variables.start;
  const std::vector<Address> variables =
      memory.words({first, first + std::min(runtime.variables.size(), kMostGcVariables)});
  std::vector<Address> starts;
  std::ranges::copy_if(variables, std::back_inserter(starts),
                       [](Address word) { return word != 0 && word % kGcPage == 0; });
  // Without regions no variable points at the header.
  for (const AddressRange range : target.anonymous_memory()) starts.push_back(range.start);

  for (const Address start : starts) {
    std::optional<GcReservation> found = reservation_at(memory, start, heap);
    if (!found) continue;
    if (!gc.regions) return {.tables = found->tables};
    found->hard_limit = hard_limit_among(variables, found->regions.size());
    return *found;
  }
  return {};
}

/// Free regions are on no generation's list, but their headers lie in the same table as the others'.
std::vector<AddressRange> committed_ranges(MemoryReader& memory, const RuntimeLayout& layout, const GcHeap& gc) {
  constexpr Bytes kTableReach = 4 * kMiB;
  std::vector<AddressRange> ranges;
  std::set<Address> windows;
  for (const Segment& segment : gc.segments) {
    const Address end = memory.pointer(segment.header, layout.segment.committed).value_or(0);
    ranges.push_back({align_down(segment.objects.start, kGcPage), std::max(end, segment.objects.end)});
    if (!gc.regions || segment.kind == SegmentKind::Frozen) continue;
    windows.insert({align_down(segment.header, kTableReach), align_down(segment.header, kTableReach) + kTableReach});
  }
  for (const Address window : windows) {
    scan_memory(memory.space(), {window, window + kTableReach}, layout.pointer_size,
                [&](Address start, const uint8_t* bytes, size_t count) {
                  for (size_t offset = 0; offset < count * layout.pointer_size; offset += layout.pointer_size) {
                    if (const auto header = parse_segment_header(layout, start + offset, bytes + offset))
                      ranges.push_back({align_down(header->segment.objects.start, kGcPage), header->committed});
                  }
                });
  }
  return ranges;
}

}  // namespace heaproot
