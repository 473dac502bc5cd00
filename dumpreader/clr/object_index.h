// From an object's address to its position in address order, with one cache miss and no hash table: a bitmap of object
// starts, with a running count beside each word. It takes 1/32 of the heap's size on a 64-bit target.
#pragma once

#include <atomic>
#include <bit>
#include <vector>

#include "base/bulk_array.h"
#include "dumpreader/clr/gc_heap.h"

namespace heaproot {

class ObjectIndex {
  struct Cell {
    uint32_t starts;
    uint32_t objects_before;
  };

  /// Segments that lie close together, so that there are few of these even with thousands of regions.
  struct Span {
    Address start = 0;
    Bytes size = 0;
    size_t first_cell = 0;
  };

 public:
  static constexpr uint32_t kNone = UINT32_MAX;

  /// Covers the captured parts of `segments`.
  ObjectIndex(const AddressSpace& memory, const std::vector<Segment>& segments, unsigned alignment);

  /// Adds objects in ascending order. Each thread has its own.
  class Writer {
   public:
    explicit Writer(ObjectIndex& index) : index_(index) {}
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    ~Writer() { flush(); }

    void add(Address address) {
      if (address - span_.start >= span_.size) span_ = index_.span_at(address);
      const size_t slot = (address - span_.start) >> index_.shift_;
      if (const size_t cell = span_.first_cell + slot / 32; cell != cell_) {
        flush();
        cell_ = cell;
      }
      starts_ |= 1U << (slot % 32);
    }

   private:
    // A cell may straddle the stretches of two threads.
    void flush() {
      if (starts_ != 0) std::atomic_ref(index_.cells_[cell_].starts).fetch_or(starts_, std::memory_order_relaxed);
      starts_ = 0;
    }

    ObjectIndex& index_;
    Span span_;
    size_t cell_ = 0;
    uint32_t starts_ = 0;
  };

  /// Call once, after the last Writer is gone.
  void finish();

  /// Looks addresses up. It remembers the last span, so each thread has its own.
  class Reader {
   public:
    explicit Reader(const ObjectIndex& index) : index_(index), cells_(index.cells_.data()), shift_(index.shift_) {}

    /// The object that starts at `address`, or kNone.
    uint32_t at(Address address) {
      if (!enter(address)) return kNone;
      const Address offset = address - span_.start;
      const size_t slot = offset >> shift_;
      const Cell cell = cells_[span_.first_cell + slot / 32];
      const uint32_t bit = 1U << (slot % 32);
      if ((cell.starts & bit) == 0 || slot << shift_ != offset) return kNone;
      return cell.objects_before + std::popcount(cell.starts & (bit - 1));
    }

    /// For an address in the span of the last lookup.
    void prefetch(Address address) const {
      heaproot::prefetch(cells_ + span_.first_cell + (std::min(address - span_.start, span_.size) >> shift_) / 32);
    }

    /// The last object that starts at or before `address`, or kNone. It may end before `address`.
    uint32_t at_or_before(Address address) {
      if (!enter(address)) return kNone;
      const size_t slot = (address - span_.start) >> shift_;
      const Cell cell = cells_[span_.first_cell + slot / 32];
      return cell.objects_before + std::popcount(cell.starts << (31 - slot % 32)) - 1;
    }

   private:
    bool enter(Address address) {
      if (address - span_.start >= span_.size) span_ = index_.span_at(address);
      return span_.size != 0;
    }

    const ObjectIndex& index_;
    const Cell* cells_;
    unsigned shift_;
    Span span_;
  };

 private:
  /// Empty if there is none.
  Span span_at(Address address) const;

  unsigned shift_;
  std::vector<Span> spans_;
  BulkArray<Cell> cells_;
};

}  // namespace heaproot
