#include "heapgraph/builder/details_builder.h"

#include <algorithm>
#include <set>

#include "dumpreader/clr/gc_memory.h"
#include "dumpreader/clr/handles.h"

namespace heaproot {
namespace {

std::vector<HeapPart> heap_parts(const GcHeap& gc) {
  constexpr std::array<std::string_view, 6> kNames = {"gen0", "gen1", "gen2", "large", "pinned", "frozen"};
  std::vector<HeapPart> parts;
  for (const Segment& segment : gc.segments) {
    const bool unknown = gc.salvaged && segment.kind == SegmentKind::Gen2;
    parts.push_back({segment.objects, unknown ? "small" : kNames[static_cast<size_t>(segment.kind)]});
    for (auto start = gc.young_starts.lower_bound(segment.objects.start);
         start != gc.young_starts.end() && start->first < segment.objects.end; ++start) {
      parts.back().range.end = start->first;
      parts.push_back({{start->first, segment.objects.end}, kNames[static_cast<size_t>(start->second)]});
    }
  }
  return parts;
}

/// By shape, since the place of the last exception's handle differs in every version.
std::multimap<uint32_t, Address> thread_objects(ManagedHeap& heap, std::span<const Handle> handles) {
  std::map<Address, Address> targets;
  for (const Handle& handle : handles) {
    if (handle.kind == HandleKind::Strong) targets[handle.slot] = handle.target;
  }
  std::set<Address> starts;
  for (const ManagedThread& thread : heap.runtime.threads) starts.insert(thread.address);
  std::multimap<uint32_t, Address> objects;
  for (const ManagedThread& thread : heap.runtime.threads) {
    // The thread's statics come after its exceptions.
    Address end = thread.address + heap.layout().statics.thread_locals;
    if (const auto next = starts.upper_bound(thread.address); next != starts.end()) end = std::min(end, *next);
    for (const Address word : heap.memory.words({thread.address, end})) {
      if (const auto handle = targets.find(word); handle != targets.end())
        objects.emplace(thread.os_id, handle->second);
    }
  }
  return objects;
}

}  // namespace

ProcessDetails read_process_details(ManagedHeap& heap, std::vector<AddressRange> unreadable) {
  const std::vector<Handle> handles = read_handles(heap.memory, heap.runtime).items;
  ProcessDetails details{heap_parts(heap.gc),
                         std::move(unreadable),
                         committed_ranges(heap.memory, heap.layout(), heap.gc),
                         {},
                         thread_objects(heap, handles)};
  for (const Handle& handle : handles) {
    if (handle.dependent != 0) details.dependents.emplace_back(handle.slot, handle.dependent);
  }
  std::ranges::sort(details.dependents);
  for (const ManagedThread& thread : heap.runtime.threads) {
    if (thread.os_id != 0) details.stacks[thread.os_id] = thread.stack;
  }
  return details;
}

}  // namespace heaproot
