#include "dumpreader/clr/gc_heap.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "dumpreader/clr/segment_headers.h"

namespace heaproot {
namespace {

constexpr uint32_t kMostHeaps = 4096;
constexpr uint32_t kBackgroundSweep = 1;

// Positions in the GC's own arrays of field offsets, which differ between builds and so are read from the target.
constexpr int kAllocAllocatedField = 0;
constexpr int kEphemeralSegmentField = 1;
constexpr int kFinalizeQueueField = 2;
constexpr int kGenerationTableField = 18;
constexpr int kStartSegmentField = 1;
constexpr int kAllocationStartField = 2;

/// One heap of server GC, or the only one of workstation GC.
struct HeapFields {
  MaybeAddress generation_table;
  MaybeAddress ephemeral_segment;
  MaybeAddress alloc_allocated;
  MaybeAddress finalize_queue;
};

class GcHeapReader {
 public:
  GcHeapReader(MemoryReader& memory, const Runtime& runtime)
      : memory_(memory), runtime_(runtime), layout_(*runtime.layout), at_(layout_.gc) {}

  GcHeap read() {
    heap_.collecting = memory_.u32(runtime_.collecting_flag).value_or(0) != 0;
    heap_.sweeping = memory_.u32(variable(at_.background_state)) == kBackgroundSweep;
    heap_.regions = field_offset(at_.generation_field_offsets, kAllocationStartField) == -1;
    heap_.server = is_set(variable(at_.heaps));
    if (heap_.server) {
      heap_.heap_count = std::min(memory_.u32(variable(at_.heap_count)).value_or(0), kMostHeaps);
      const MaybeAddress heaps = memory_.pointer(variable(at_.heaps));
      for (unsigned index = 0; index < heap_.heap_count; ++index) add(server_heap(memory_.element(heaps, index)));
    } else {
      add({variable(at_.generation_table), memory_.pointer(variable(at_.ephemeral_segment)),
           memory_.pointer(variable(at_.alloc_allocated)), memory_.pointer(variable(at_.finalize_queue))});
    }
    if (sort_segments(heap_.segments) > 0) heap_.segments_lost = true;
    std::vector<AddressRange> contexts = runtime_.shared_contexts;
    for (const ManagedThread& thread : runtime_.threads) contexts.push_back(thread.allocation_context);
    heap_.runs = split_into_runs(heap_.segments, std::move(contexts), layout_.object);
    return std::move(heap_);
  }

 private:
  MaybeAddress variable(int slot) { return memory_.pointer(runtime_.gc_variables, slot); }

  std::optional<int32_t> field_offset(int array_slot, int field) {
    return memory_.value<int32_t>(variable(array_slot), int64_t{4} * field);
  }

  HeapFields server_heap(MaybeAddress heap) {
    const auto address_of = [&](int field) -> MaybeAddress {
      const auto offset = field_offset(at_.heap_field_offsets, field);
      return heap && offset ? MaybeAddress(*heap + *offset) : std::nullopt;
    };
    return {address_of(kGenerationTableField), memory_.pointer(address_of(kEphemeralSegmentField)),
            memory_.pointer(address_of(kAllocAllocatedField)), memory_.pointer(address_of(kFinalizeQueueField))};
  }

  void add(const HeapFields& fields) {
    const auto start_segment = field_offset(at_.generation_field_offsets, kStartSegmentField);
    if (!fields.generation_table || !fields.ephemeral_segment || !fields.alloc_allocated || !start_segment) {
      heap_.segments_lost = true;
      return;
    }
    heap_.finalize_queues.push_back(fields.finalize_queue.value_or(0));
    const Bytes generation_size = variable(at_.generation_size).value_or(0);
    // Oldest first: without regions the young generations live at the end of generation 2's last segment.
    constexpr std::array kOrder = {SegmentKind::Gen2, SegmentKind::Gen1, SegmentKind::Gen0, SegmentKind::Large,
                                   SegmentKind::Pinned};
    for (const SegmentKind kind : kOrder) {
      const Address generation = *fields.generation_table + static_cast<Bytes>(kind) * generation_size;
      add_list(memory_.pointer(generation, *start_segment), kind, fields);
      const auto allocation_start = field_offset(at_.generation_field_offsets, kAllocationStartField);
      if (heap_.regions || kind > SegmentKind::Gen1 || !allocation_start) continue;
      if (const MaybeAddress start = memory_.pointer(generation, *allocation_start)) heap_.young_starts[*start] = kind;
    }
  }

  void add_list(MaybeAddress segment, SegmentKind kind, const HeapFields& fields) {
    const SegmentLayout& at = layout_.segment;
    for (; segment && *segment != 0 && seen_.insert(*segment).second; segment = memory_.pointer(segment, at.next)) {
      const auto start = memory_.pointer(segment, at.first_object);
      const auto end =
          segment == fields.ephemeral_segment ? fields.alloc_allocated : memory_.pointer(segment, at.allocated);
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
  const GcLayout& at_;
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
