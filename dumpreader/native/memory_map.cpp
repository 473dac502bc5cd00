#include "dumpreader/native/memory_map.h"

#include <algorithm>

#include "base/text.h"
#include "dumpreader/clr/gc_memory.h"
#include "dumpreader/sources/elf.h"

namespace heaproot {
namespace {

/// Of a thread that the runtime does not know, at most this much above the stack pointer counts as its stack.
constexpr Bytes kDeepestNativeStack = 256 * kKiB;
constexpr Bytes kLargestNativeStack = 64 * kMiB;

struct KnownAllocator {
  std::string_view file;
  std::string_view name;
};

/// Those that are preloaded come first.
constexpr auto kAllocators = std::to_array<KnownAllocator>({{"libjemalloc", "jemalloc"},
                                                            {"libtcmalloc", "tcmalloc"},
                                                            {"libmimalloc", "mimalloc"},
                                                            {"libsnmalloc", "snmalloc"},
                                                            {"libtbbmalloc", "tbbmalloc"},
                                                            {"libasan", "AddressSanitizer"},
                                                            {"ld-musl", "musl"},
                                                            {"libc.musl", "musl"}});

std::string allocator_by_modules(const Target& target) {
  if (target.os == Os::Windows) return "Windows heap";
  for (const KnownAllocator& known : kAllocators) {
    const auto is_it = [&](const NativeModule& module) { return base_name(module.path).starts_with(known.file); };
    if (std::ranges::any_of(target.modules, is_it)) return std::string(known.name);
  }
  return "malloc";
}

AddressRange region_at(const Target& target, Address address) {
  const auto found =
      std::ranges::upper_bound(target.regions, address, {}, [](const MemoryRegion& one) { return one.range.start; });
  return found != target.regions.begin() && std::prev(found)->range.contains(address) ? std::prev(found)->range
                                                                                      : AddressRange();
}

/// Above the stack pointer of a thread that the runtime does not know, the next mapping may have been joined on.
struct FoundStacks {
  RangeSet certain;
  RangeSet likely;
};

FoundStacks find_stacks(const ManagedHeap& heap, const RangeSet& anonymous, std::vector<AddressRange>& used) {
  std::vector<AddressRange> known;
  for (const ManagedThread& thread : heap.runtime.threads) {
    if (thread.os_id != 0) known.push_back(thread.stack);
  }
  std::ranges::sort(known, {}, &AddressRange::end);
  std::vector<AddressRange> certain;
  for (const NativeThread& thread : heap.target.threads) {
    const Address top = thread.stack_pointer;
    const AddressRange around = anonymous.range_at(top);
    const auto own = std::ranges::upper_bound(known, top, {}, &AddressRange::end);
    if (own != known.end() && own->contains(top)) {
      used.push_back({top, own->end});
      // Windows keeps guard pages beneath, and a main thread without a limit reaches down to the next mapping.
      const bool is_bounded = heap.target.os == Os::Windows || around.size() == 0;
      certain.push_back({is_bounded ? own->start : std::max(own->start, around.start), own->end});
    } else if (around.size() > 0) {
      used.push_back({top, top + std::min(around.end - top, kDeepestNativeStack)});
      certain.push_back({top - std::min(top - around.start, kLargestNativeStack), top});
    } else {
      used.emplace_back();
    }
  }
  return {RangeSet(std::move(certain)), RangeSet(used)};
}

RangeSet image_ranges(const Target& target) {
  std::vector<AddressRange> images;
  for (const FileMapping& mapping : target.mappings) {
    const std::string& path = mapping.path;
    if (is_native_image(target, path) || path.ends_with(".dll") || path.ends_with(".exe"))
      images.push_back(mapping.range);
  }
  for (const NativeModule& module : target.modules) {
    if (target.mappings.empty()) {
      images.push_back(module.range);
    } else if (is_native_image(target, module.path)) {
      std::ranges::copy(variables_of(target, module), std::back_inserter(images));
    }
  }
  return RangeSet(std::move(images));
}

/// Unless W^X is off, the runtime maps all such memory from one file in memory. Otherwise, and on Windows, it is told
/// by its rights and by the types in it.
RangeSet code_ranges(ManagedHeap& heap) {
  const Target& target = heap.target;
  std::vector<AddressRange> code;
  for (const FileMapping& mapping : target.mappings) {
    if (contains(mapping.path, kCompiledCodeFile)) code.push_back(mapping.range);
  }
  if (!code.empty()) return RangeSet(std::move(code));
  for (const MemoryRegion& region : target.regions) {
    if (region.executable && target.mapping_at(region.range.start) == nullptr) code.push_back(region.range);
  }
  for (const Address record : heap.loader_records()) {
    if (code.empty() || !code.back().contains(record)) code.push_back(region_at(target, record));
  }
  return RangeSet(std::move(code));
}

/// The runtime makes its list of threads with `new`, so the allocator in force has that block.
bool is_in_force(const MallocHeap& malloc, const Runtime& runtime) {
  return malloc.owned.contains(runtime.thread_store);
}

}  // namespace

bool is_native_image(const Target& target, std::string_view path) {
  const std::string_view name = base_name(path);
  return path == target.executable || name.ends_with(".so") || contains(name, ".so.");
}

RangeSet variables_of(const Target& target, const NativeModule& module) {
  std::vector<AddressRange> ranges = elf::writable_ranges(*target.memory, module.range.start);
  // A dump may lack the headers. The variables that start as zeros are then anonymous memory.
  for (const MemoryRegion& region : target.regions) {
    if (!region.writable || !module.range.contains(region.range.start)) continue;
    const FileMapping* mapping = target.mapping_at(region.range.start);
    if (mapping != nullptr && mapping->path == module.path)
      ranges.push_back({region.range.start, std::min(region.range.end, module.range.end)});
  }
  return RangeSet(std::move(ranges));
}

MemoryMap map_memory(ManagedHeap& heap) {
  const Target& target = heap.target;
  MemoryMap map;
  for (const Segment& segment : heap.gc.segments) map.gc_objects.append(segment.objects);
  const GcReservation reservation = find_gc_reservation(target, heap.memory, heap.runtime, heap.gc);
  const RangeSet anonymous = target.anonymous_memory();
  const RangeSet committed(committed_ranges(heap.memory, heap.layout(), heap.gc));
  map.gc_spare = (committed | (RangeSet({reservation.regions}) & anonymous)) - map.gc_objects;
  RangeSet taken = map.gc_objects | map.gc_spare;
  const auto take = [&](const RangeSet& ranges) {
    RangeSet fresh = ranges - taken;
    taken = taken | fresh;
    return fresh;
  };
  map.gc_tables = take(RangeSet({reservation.tables}));
  map.gc_hard_limit = reservation.hard_limit;
  map.images = take(image_ranges(target));
  const FoundStacks stacks = find_stacks(heap, anonymous, map.used_stacks);
  map.stacks = take(stacks.certain);

  if (target.os == Os::Linux && target.pointer_size == 8) {
    MallocHeap malloc = read_malloc_heap(*target.memory, anonymous - taken, target.glibc_variables());
    if (is_in_force(malloc, heap.runtime)) {
      take(malloc.owned);
      map.malloc = std::move(malloc);
    }
  }
  map.allocator = map.malloc ? "glibc" : allocator_by_modules(target);
  map.stacks = map.stacks | take(stacks.likely);
  for (AddressRange& used : map.used_stacks)
    used.end = std::clamp(map.stacks.range_at(used.start).end, used.start, used.end);
  map.code = take(code_ranges(heap));
  map.unclaimed = anonymous - taken;
  return map;
}

}  // namespace heaproot
