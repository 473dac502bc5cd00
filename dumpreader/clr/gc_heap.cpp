#include "dumpreader/clr/gc_heap.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "dumpreader/clr/segment_headers.h"

namespace heaproot {
namespace {

constexpr uint32_t kMostHeaps = 4096;
constexpr uint32_t kBackgroundSweep = 1;

class GcHeapReader {
 public:
  GcHeapReader(MemoryReader& memory, const Runtime& runtime)
      : memory_(memory), runtime_(runtime), layout_(*runtime.layout), at_(runtime.gc.value_or(GcVariables())) {}

  GcHeap read() {
    heap_.collecting = memory_.u32(at_.collecting_flag).value_or(0) != 0;
    heap_.regions = at_.allocation_start == kAbsent;
    heap_.server = at_.heaps != 0;
    if (heap_.server) {
      heap_.heap_count = std::min(memory_.u32(at_.heap_count).value_or(0), kMostHeaps);
      const MaybeAddress heaps = memory_.pointer(at_.heaps);
      for (unsigned index = 0; index < heap_.heap_count; ++index) add_heap(memory_.element(heaps, index));
    } else {
      add_heap(0);
    }
    if (sort_segments(heap_.segments) > 0) heap_.segments_lost = true;
    std::vector<AddressRange> contexts = runtime_.shared_contexts;
    for (const ManagedThread& thread : runtime_.threads) contexts.push_back(thread.allocation_context);
    heap_.runs = split_into_runs(heap_.segments, std::move(contexts), layout_.object);
    return std::move(heap_);
  }

 private:
  struct Ephemeral {
    Address segment = 0;
    Address end = 0;
  };

  /// `record` is 0 for the only heap of workstation GC.
  void add_heap(MaybeAddress record) {
    const auto address_of = [&](MaybeAddress place) {
      return record && place ? MaybeAddress(*record + *place) : std::nullopt;
    };
    const auto value_of = [&](MaybeAddress place) { return memory_.pointer(address_of(place)); };
    const MaybeAddress generations = address_of(at_.heap.generation_table);
    const MaybeAddress segment = value_of(at_.heap.ephemeral_segment);
    const MaybeAddress end = value_of(at_.heap.alloc_allocated);
    if (!generations || !segment || !end || at_.start_segment == kAbsent) {
      heap_.segments_lost = true;
      return;
    }
    heap_.finalize_queues.push_back(value_of(at_.heap.finalize_queue).value_or(0));
    const size_t first = heap_.segments.size();
    // Oldest first: without regions the young generations live at the end of generation 2's last segment.
    constexpr std::array kOrder = {SegmentKind::Gen2, SegmentKind::Gen1, SegmentKind::Gen0, SegmentKind::Large,
                                   SegmentKind::Pinned};
    for (const SegmentKind kind : kOrder) {
      const Address generation = *generations + static_cast<Bytes>(kind) * at_.generation_size;
      add_list(memory_.pointer(generation, at_.start_segment), kind, {*segment, *end});
      if (heap_.regions || kind > SegmentKind::Gen1) continue;
      if (const MaybeAddress start = memory_.pointer(generation, at_.allocation_start))
        heap_.young_starts[*start] = kind;
    }

    if (memory_.u32(at_.background_state) != kBackgroundSweep) return;
    const SweepState sweep{
        value_of(at_.heap.mark_array).value_or(0),
        value_of(at_.heap.next_sweep_object).value_or(0),
        {value_of(at_.heap.lowest_marked).value_or(0), value_of(at_.heap.highest_marked).value_or(0)}};
    for (const Segment& added : std::span(heap_.segments).subspan(first)) {
      if (added.kind >= SegmentKind::Gen2 && added.kind != SegmentKind::Frozen)
        heap_.unswept.add(memory_, layout_.segment, sweep, added.header, added.objects);
    }
  }

  void add_list(MaybeAddress segment, SegmentKind kind, Ephemeral ephemeral) {
    const SegmentLayout& at = layout_.segment;
    for (; segment && *segment != 0 && seen_.insert(*segment).second; segment = memory_.pointer(segment, at.next)) {
      const auto start = memory_.pointer(segment, at.first_object);
      const auto end = segment == ephemeral.segment ? ephemeral.end : memory_.pointer(segment, at.allocated);
      const auto flags = memory_.pointer(segment, at.flags);
      if (!start || !end || !flags || *end < *start || *end - *start > kLargestSegment ||
          *start % layout_.object.alignment != 0) {
        heap_.segments_lost = true;
      } else if (*start < *end) {
        heap_.segments.push_back({{*start, *end}, (*flags & 1) != 0 ? SegmentKind::Frozen : kind, *segment});
      }
    }
    if (!segment) heap_.segments_lost = true;
  }

  MemoryReader& memory_;
  const Runtime& runtime_;
  const RuntimeLayout& layout_;
  GcVariables at_;
  GcHeap heap_;
  std::unordered_set<Address> seen_;
};

}  // namespace

size_t sort_segments(std::vector<Segment>& segments) {
  std::ranges::sort(segments, {}, [](const Segment& segment) { return segment.objects.start; });
  Address covered = 0;
  return std::erase_if(segments, [&](const Segment& segment) {
    if (segment.objects.start < covered) return true;
    covered = segment.objects.end;
    return false;
  });
}

std::vector<ObjectRun> split_into_runs(const std::vector<Segment>& segments, std::vector<AddressRange> contexts,
                                       const ObjectLayout& layout) {
  std::vector<ObjectRun> runs;
  std::ranges::sort(contexts, {}, &AddressRange::start);
  auto context = contexts.begin();
  for (const Segment& segment : segments) {
    const bool large = segment.kind == SegmentKind::Large || segment.kind == SegmentKind::Pinned;
    const unsigned alignment = large ? layout.large_alignment : layout.alignment;
    Address start = segment.objects.start;
    for (; context != contexts.end() && context->start < segment.objects.end; ++context) {
      if (context->start < start || context->end > segment.objects.end) continue;
      if (context->start > start) runs.push_back({{start, context->start}, alignment});
      // Past a context's limit the GC reserves room for the free object that will close it, even when it is full.
      start = align_up(context->end, alignment) + layout.minimum_size;
    }
    if (start < segment.objects.end) runs.push_back({{start, segment.objects.end}, alignment});
  }
  return runs;
}

const Segment* GcHeap::segment_at(Address address) const {
  const auto found = std::ranges::upper_bound(segments, address, {}, [](const auto& item) { return item.objects.end; });
  return found != segments.end() && found->objects.contains(address) ? &*found : nullptr;
}

Result<GcHeap> read_gc_heap(const Target& target, MemoryReader& memory, const Runtime& runtime) {
  GcHeap heap = GcHeapReader(memory, runtime).read();
  Bytes total = 0;
  Bytes captured = 0;
  for (const Segment& segment : heap.segments) {
    total += segment.objects.size();
    for (const AddressRange part : target.memory->captured(segment.objects)) captured += part.size();
  }
  // A small dump holds the few objects that stacks point to. That is no heap, unless a cut explains the loss.
  if (captured == 0 || (target.missing_bytes == 0 && captured < total / 2)) {
    return heap_not_captured(target, "the managed heap");
  }
  return heap;
}

}  // namespace heaproot
