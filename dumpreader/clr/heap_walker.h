// Steps through objects in address order. This is the hot loop of every command, so it reads through one buffer that
// stays in the CPU's cache and is a template over the target's pointer type. One walker serves one thread.
#pragma once

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "base/cursor.h"
#include "dumpreader/clr/gc_heap.h"
#include "dumpreader/clr/type_shapes.h"

namespace heaproot {

/// An object, or a block of free space.
struct HeapObject {
  Address address = 0;
  const TypeShape* shape = nullptr;
  /// As ClrMD reports it: not rounded up to the alignment.
  Bytes size = 0;
  /// The length of an array or a string.
  uint32_t length = 0;
};

template <typename Word>
class HeapWalker {
 public:
  HeapWalker(const AddressSpace& memory, TypeShapes& shapes, const RuntimeLayout& layout)
      : memory_(memory),
        shapes_(shapes),
        minimum_size_(layout.object.minimum_size),
        buffer_(kWindow),
        recent_(kRecent) {}

  /// Calls `visit(object)` for each object and free block of `run`, until it returns false. Returns where the walk
  /// stopped: at the end, at the object that `visit` declined, or at the first thing that is not a whole object.
  template <typename Visit>
  Address walk(const ObjectRun& run, Visit&& visit) {
    const Address end = run.range.end;
    const Bytes alignment = run.alignment;
    read_limit_ = end;
    Address address = run.range.start;
    while (address < end) {
      const uint8_t* header = view(address, 2 * sizeof(Word));
      if (header == nullptr) break;
      // The GC borrows the low bits of the MethodTable pointer to mark and pin.
      const Recent& type = lookup(align_down(load<Word>(header), sizeof(Word)));
      if (type.shape == nullptr) break;
      const auto length = load<uint32_t>(header + sizeof(Word));
      const Bytes size = std::max(type.base_size + Bytes{type.component_size} * length, minimum_size_);
      if (size > end - address || !visit(HeapObject{address, type.shape, size, length})) break;
      address += align_up(size, alignment);
    }
    return std::min(address, end);
  }

  /// Calls `visit(slot, target)` for each reference, null ones too, where `slot` indexes the shape's offsets.
  /// False if part of the object is missing from the dump.
  template <typename Visit>
  bool for_each_reference(const HeapObject& object, Visit&& visit) {
    const TypeShape& shape = *object.shape;
    const std::span<const uint32_t> offsets = shape.reference_offsets;
    if (offsets.empty()) return true;
    const auto visit_all = [&](const uint8_t* base) {
      for (size_t slot = 0; slot < offsets.size(); ++slot) visit(slot, Address{load<Word>(base + offsets[slot])});
    };
    if (!shape.is_array) {
      const uint8_t* bytes = view(object.address, offsets.back() + sizeof(Word));
      if (bytes != nullptr) visit_all(bytes);
      return bytes != nullptr;
    }
    // An object's size includes the header word that lies before it.
    Address element = object.address + shape.base_size - sizeof(Word);
    const size_t stride = shape.component_size;
    bool whole = true;
    for (size_t left = object.length; left > 0;) {
      const size_t batch = left * stride <= kBatch ? left : std::max<size_t>(kBatch / stride, 1);
      if (const uint8_t* bytes = view(element, batch * stride)) {
        for (size_t index = 0; index < batch; ++index) visit_all(bytes + index * stride);
      } else {
        whole = false;
      }
      element += batch * stride;
      left -= batch;
    }
    return whole;
  }

  /// `size` bytes of the run being walked, valid until the next call. Null if any is missing.
  const uint8_t* view(Address address, size_t size) {
    const Address offset = address - window_start_;
    if (offset < window_size_ && size <= window_size_ - offset) [[likely]] {
      return buffer_.data() + offset;
    }
    return refill(address, size);
  }

  /// The first address after `damaged` from which `run` can be walked again, or the run's end.
  Address resume_after(Address damaged, const ObjectRun& run) {
    constexpr int kObjectsToTrust = 4;
    for (const AddressRange part : memory_.captured({damaged + run.alignment, run.range.end})) {
      for (Address address = align_up(part.start, run.alignment); address < part.end; address += run.alignment) {
        int seen = 0;
        const Address stop = walk({{address, run.range.end}, run.alignment},
                                  [&](const HeapObject&) { return ++seen < kObjectsToTrust; });
        if (seen == kObjectsToTrust || stop == run.range.end) return address;
      }
    }
    return run.range.end;
  }

  /// Whether `range` is captured and all zeros.
  bool is_zero(AddressRange range) {
    for (Address address = range.start; address < range.end; address += kBatch) {
      const size_t size = std::min<Bytes>(kBatch, range.end - address);
      const uint8_t* bytes = view(address, size);
      if (bytes == nullptr || std::any_of(bytes, bytes + size, [](uint8_t byte) { return byte != 0; })) return false;
    }
    return true;
  }

 private:
  static constexpr size_t kWindow = 128 * kKiB;
  static constexpr size_t kBatch = 4 * kKiB;
  static constexpr size_t kRecent = 4096;

  /// Repeats the sizes, so that finding the next object does not wait for a second load.
  struct Recent {
    Address method_table = 0;
    const TypeShape* shape = nullptr;
    uint32_t base_size = 0;
    uint32_t component_size = 0;
  };

  /// Each type has two places, so that two busy types that hash alike do not evict each other.
  const Recent& lookup(Address method_table) {
    Recent* pair = &recent_[(method_table * 0x9E3779B97F4A7C15 >> 40) % (kRecent / 2) * 2];
    if (pair[0].method_table == method_table) [[likely]] {
      return pair[0];
    }
    if (pair[1].method_table != method_table) pair[1] = std::exchange(pair[0], look_further(method_table));
    return pair[pair[0].method_table == method_table ? 0 : 1];
  }

  [[gnu::noinline]] Recent look_further(Address method_table) {
    const auto known = known_.find(method_table);
    const TypeShape* shape = known != known_.end() ? known->second : shapes_.find(method_table);
    if (shape == nullptr) return {method_table};
    known_.try_emplace(method_table, shape);
    return {method_table, shape, shape->base_size, shape->component_size};
  }

  [[gnu::noinline]] const uint8_t* refill(Address address, size_t size) {
    if (size > buffer_.size()) buffer_.resize(size);
    const size_t wanted = std::max<Bytes>(size, std::min<Bytes>(kWindow, read_limit_ - address));
    window_start_ = address;
    window_size_ = memory_.read(address, ByteBuffer(buffer_).first(wanted));
    return size <= window_size_ ? buffer_.data() : nullptr;
  }

  const AddressSpace& memory_;
  TypeShapes& shapes_;
  Bytes minimum_size_;
  std::vector<uint8_t> buffer_;
  Address window_start_ = 0;
  size_t window_size_ = 0;
  Address read_limit_ = 0;
  std::vector<Recent> recent_;
  /// Keeps types that were evicted from `recent_` away from the shared lock.
  std::unordered_map<Address, const TypeShape*> known_;
};

/// Calls `use(Word{})` with the unsigned type of the target's pointers.
template <typename Use>
auto with_pointer_type(const RuntimeLayout& layout, Use&& use) {
  return layout.pointer_size == 8 ? use(uint64_t{}) : use(uint32_t{});
}

}  // namespace heaproot
