#include "dumpreader/clr/salvage.h"

#include <algorithm>
#include <set>

#include "dumpreader/clr/segment_headers.h"
#include "dumpreader/clr/table_search.h"

namespace heaproot {
namespace {

constexpr size_t kMostSightings = 1'000'000;

/// Places that may be what the lost variables pointed to. Each is validated as a global's value would be.
struct Sightings {
  std::vector<Address> method_tables;
  /// Words that the next word points at, as the head of the list of threads is, or from .NET 11 on that its counts
  /// follow.
  std::vector<Address> list_heads;
  /// Counts that are followed by a first block of five entries, as the list of assemblies is.
  std::vector<Address> array_lists;
  std::vector<SegmentHeader> segments;
  /// Where a segment of a handle table could start.
  std::vector<Address> aligned;
};

/// Of all threads, and of the unstarted, background, pending and dead ones. The finalizer's is in the background.
bool are_thread_counts(const uint8_t* bytes) {
  const auto count = [&](size_t index) { return load<uint32_t>(bytes + 4 * index); };
  return count(0) >= 2 && count(0) <= UINT16_MAX && count(2) > 0 &&
         std::max({count(1), count(2), count(3), count(4)}) < count(0);
}

template <typename Word>
void note_sightings(const RuntimeLayout& layout, Address address, const uint8_t* bytes, Sightings& found) {
  constexpr uint32_t kFirstBlockEntries = 5;
  constexpr uint32_t kMostAssemblies = 0xFFFF;
  constexpr Address kLowestPointer = 64 * kKiB;
  const auto note = [&](std::vector<Address>& list) {
    if (list.size() < kMostSightings) list.push_back(address);
  };
  const auto first = load<uint32_t>(bytes);
  const auto second = load<uint32_t>(bytes + 4);
  const bool has_components = (first & 0x80000000) != 0 && (first & 0xFFFFF) <= 2;
  if (has_components && (second == layout.object.minimum_size || second == layout.object.string_base_size))
    note(found.method_tables);
  if (load<Word>(bytes + sizeof(Word)) == address) note(found.list_heads);
  if (layout.thread.links_to_threads && load<Word>(bytes) > kLowestPointer && are_thread_counts(bytes + sizeof(Word)))
    note(found.list_heads);
  if (first > 0 && first <= kMostAssemblies && load<uint32_t>(bytes + 2 * sizeof(Word)) == kFirstBlockEntries)
    note(found.array_lists);
  if (address % (64 * kKiB) == 0) note(found.aligned);
  if (found.segments.size() == kMostSightings) return;
  if (const auto header = parse_segment_header(layout, address, bytes)) found.segments.push_back(*header);
}

/// Other records can have a header's shape by chance. A real segment is in the dump, and has no other one inside it.
void drop_impostors(std::vector<SegmentHeader>& headers, const AddressSpace& memory) {
  std::erase_if(headers, [&](const SegmentHeader& header) {
    const AddressRange range = header.segment.objects;
    Bytes captured = 0;
    for (const AddressRange part : memory.captured(range)) captured += part.size();
    return captured < range.size() / 2;
  });
  std::set<Address> starts;
  for (const SegmentHeader& header : headers) starts.insert(header.segment.objects.start);
  std::erase_if(headers, [&](const SegmentHeader& header) {
    const auto next = starts.upper_bound(header.segment.objects.start);
    return next != starts.end() && *next < header.segment.objects.end;
  });
}

Sightings find_sightings(const AddressSpace& memory, const RuntimeLayout& layout) {
  Sightings found;
  const unsigned step = layout.pointer_size;
  scan_memory(memory, {0, UINT64_MAX}, step, [&](Address start, const uint8_t* bytes, size_t count) {
    for (size_t offset = 0; offset < count * step; offset += step) {
      step == 8 ? note_sightings<uint64_t>(layout, start + offset, bytes + offset, found)
                : note_sightings<uint32_t>(layout, start + offset, bytes + offset, found);
    }
  });
  drop_impostors(found.segments, memory);
  return found;
}

GcHeap heap_of(const std::vector<SegmentHeader>& headers, const Runtime& runtime) {
  GcHeap heap{.salvaged = true, .finalize_queues = {0}};
  std::vector<AddressRange> contexts;
  for (const ManagedThread& thread : runtime.threads) contexts.push_back(thread.allocation_context);
  for (auto [segment, committed] : headers) {
    // The end of the segment that is being filled is one of the lost variables. The threads' contexts tell it too.
    for (const AddressRange context : contexts) {
      if (context.start >= segment.objects.start && context.end <= committed)
        segment.objects.end = std::max(segment.objects.end, context.end);
    }
    if (segment.objects.size() > 0) heap.segments.push_back(segment);
    if (segment.kind != SegmentKind::Frozen) heap.regions = segment.objects.start % 4096 != 0;
  }
  sort_segments(heap.segments);
  heap.runs = split_into_runs(heap.segments, std::move(contexts), runtime.layout->object);
  return heap;
}

}  // namespace

std::optional<Salvage> salvage_heap(const Target& target, MemoryReader& memory, const RuntimeLayout* given) {
  const std::string version = shared_runtime_version(target);
  std::optional<Sightings> found;
  for (const RuntimeLayout& layout : given != nullptr ? std::span(given, 1) : known_layouts()) {
    if (layout.os != target.os || layout.arch != target.arch || layout.pointer_size != target.pointer_size) continue;
    if (!version.empty() && major_version(version) != layout.major) continue;
    if (!found) found = find_sightings(*target.memory, layout);
    std::vector<Address> candidates = found->method_tables;
    for (const Address head : found->list_heads) candidates.push_back(head - layout.thread.first_link);
    for (const Address list : found->array_lists) candidates.push_back(list - layout.module.assembly_list);
    std::optional<Runtime> runtime = recognise_without_gc(memory, layout, candidates);
    if (!runtime || !refresh_core_clr_lists(memory, *runtime)) continue;
    runtime->version = version;
    runtime->handle_segments = found->aligned;
    if (version.empty()) runtime->module_path = target.executable;
    GcHeap heap = heap_of(found->segments, *runtime);
    if (!heap.segments.empty()) return Salvage{std::move(*runtime), std::move(heap)};
  }
  return std::nullopt;
}

}  // namespace heaproot
