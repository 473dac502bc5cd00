#include "dumpreader/clr/handles.h"

#include <unordered_set>

#include "dumpreader/clr/native_counts.h"

namespace heaproot {
namespace {

constexpr Bytes kSegmentSize = 64 * kKiB;
constexpr int64_t kHandlesPerBlock = 64;
constexpr int kBucketsPerMap = 10;
constexpr uint32_t kMostTables = 4096;

class HandleReader {
 public:
  HandleReader(MemoryReader& memory, const Runtime& runtime)
      : memory_(memory), at_(runtime.layout->handle), pointer_(runtime.layout->pointer_size) {
    if (runtime.source != LayoutSource::Descriptor || !runtime.gc) return;
    table_count_ =
        runtime.gc->heaps == 0 ? 1 : std::min(memory.u32(runtime.gc->handle_table_count).value_or(0), kMostTables);
  }

  Found<Handle> read(MaybeAddress map) {
    for (; map && *map != 0 && seen_.insert(*map).second; map = memory_.element(map, 1)) {
      for (int index = 0; index < kBucketsPerMap; ++index) {
        const MaybeAddress bucket = memory_.element(memory_.pointer(map), index);
        if (bucket != 0) read_bucket(bucket);
      }
    }
    // Every process has handles.
    if (!map || found_.items.empty()) found_.whole = false;
    return std::move(found_);
  }

  /// A table and its first segment point at each other, which tells that segment from other candidates.
  Found<Handle> read_from(const std::vector<Address>& candidates) {
    for (const Address segment : candidates) {
      if (first_segment(memory_.pointer(segment, at_.next_segment + pointer_)) == segment) read_table(segment);
    }
    found_.whole = false;
    return std::move(found_);
  }

 private:
  void read_table(MaybeAddress segment) {
    for (; segment && *segment != 0 && seen_.insert(*segment).second;
         segment = memory_.pointer(segment, at_.next_segment)) {
      at_.tails != kAbsent ? read_rings(*segment) : read_segment(*segment);
    }
    if (!segment) found_.whole = false;
  }

  /// Server GC has a table for each CPU, which may be more than it has heaps. Only a descriptor tells the count.
  void read_bucket(MaybeAddress bucket) {
    for (uint32_t index = 0; index < table_count_.value_or(kMostTables); ++index) {
      const MaybeAddress table = memory_.element(memory_.pointer(bucket), index);
      const MaybeAddress segment = table_count_ ? memory_.follow(table, at_.first_segment) : first_segment(table);
      if (!segment) {
        if (index == 0 || table_count_) found_.whole = false;
        return;
      }
      read_table(segment);
    }
  }

  MaybeAddress first_segment(MaybeAddress table) {
    for (const int offset : at_.first_segment) {
      const Address segment = memory_.pointer(table, offset).value_or(0);
      if (segment != 0 && segment % kSegmentSize == 0 &&
          memory_.pointer(segment, at_.next_segment + pointer_) == table) {
        return segment;
      }
    }
    return std::nullopt;
  }

  void read_segment(Address segment) {
    const auto blocks_in_use = memory_.u8(segment, at_.next_segment + 2 * pointer_ + 2);
    if (!blocks_in_use || *blocks_in_use > at_.blocks_per_segment) {
      found_.whole = false;
      return;
    }
    for (int64_t block = 0; block < *blocks_in_use; ++block) {
      const auto type = memory_.u8(segment, at_.block_types + block);
      const auto free_mask = memory_.value<uint64_t>(segment, at_.free_masks + 8 * block);
      const auto companion = memory_.u8(segment, at_.block_companions + block);
      if (!type || !free_mask || !companion) {
        found_.whole = false;
      } else if (*type < at_.first_internal_type) {
        read_block(block_address(segment, block), block_address(segment, *companion), static_cast<HandleKind>(*type),
                   *free_mask);
      }
    }
  }

  /// A free handle is null, so the masks are not needed.
  void read_rings(Address segment) {
    constexpr uint8_t kNoBlock = 0xFF;
    for (uint8_t type = 0; type < at_.first_internal_type; ++type) {
      const auto tail = memory_.u8(segment, at_.tails + type);
      if (tail == kNoBlock) continue;
      std::optional<uint8_t> block = tail;
      unsigned count = 0;
      do {
        const auto companion = block ? memory_.u8(segment, at_.block_companions + *block) : std::nullopt;
        if (!block || !companion || *block >= at_.blocks_per_segment || ++count > at_.blocks_per_segment) {
          found_.whole = false;
          break;
        }
        read_block(block_address(segment, *block), block_address(segment, *companion), static_cast<HandleKind>(type),
                   0);
        block = memory_.u8(segment, at_.next_blocks + *block);
      } while (block != tail);
    }
  }

  Address block_address(Address segment, int64_t block) const {
    return segment + at_.handles + block * kHandlesPerBlock * pointer_;
  }

  void read_block(Address block, Address companion, HandleKind kind, uint64_t free_mask) {
    for (int64_t index = 0; index < kHandlesPerBlock; ++index) {
      if ((free_mask >> index & 1) != 0) continue;
      const MaybeAddress target = memory_.element(block, index);
      const MaybeAddress dependent = kind == HandleKind::Dependent ? memory_.element(companion, index) : 0;
      if (!target || !dependent) {
        found_.whole = false;
      } else if (*target != 0) {
        found_.items.push_back({block + index * pointer_, kind, *target, *dependent});
      }
    }
  }

  MemoryReader& memory_;
  const HandleLayout& at_;
  int64_t pointer_;
  std::optional<uint32_t> table_count_;
  Found<Handle> found_;
  std::unordered_set<Address> seen_;
};

// One array, divided by fill pointers: objects registered for finalization by generation, then those that are due.
constexpr int kFirstDue = 4;
constexpr int kEndOfDue = 6;

Found<Address> read_finalizable(MemoryReader& memory, const GcHeap& heap, int first_pointer, int end_pointer) {
  Found<Address> found;
  for (const Address queue : heap.finalize_queues) {
    const MaybeAddress start = memory.element(queue, first_pointer);
    const MaybeAddress end = memory.element(queue, end_pointer);
    if (!start || !end || *end < *start) {
      found.whole = false;
      continue;
    }
    const std::vector<Address> objects = memory.words({*start, *end});
    if (objects.size() * memory.pointer_size() != *end - *start) found.whole = false;
    found.items.insert(found.items.end(), objects.begin(), objects.end());
  }
  return found;
}

}  // namespace

Found<Handle> read_handles(MemoryReader& memory, const Runtime& runtime) {
  HandleReader reader(memory, runtime);
  Found<Handle> found =
      runtime.gc ? reader.read(runtime.gc->handle_table_map) : reader.read_from(runtime.handle_segments);
  NativeCounts counts(memory, runtime);
  for (Handle& handle : found.items) {
    if (handle.kind == HandleKind::RefCounted) handle.count = counts.of(handle);
  }
  return found;
}

Found<Address> read_finalization_queue(MemoryReader& memory, const GcHeap& heap) {
  return read_finalizable(memory, heap, kFirstDue, kEndOfDue);
}

std::vector<Address> read_registered_for_finalization(MemoryReader& memory, const GcHeap& heap) {
  return read_finalizable(memory, heap, 0, kFirstDue).items;
}

bool is_finalizer_suppressed(MemoryReader& memory, Address object) {
  constexpr uint32_t kFinalizerRun = 0x40000000;
  return (memory.u32(object, -4).value_or(0) & kFinalizerRun) != 0;
}

}  // namespace heaproot
