// A fixed set of 32-bit numbers that tells each member's position among them with one cache miss, so that values for a
// few of many can lie in a compact array. It takes two bits for each number that could be a member.
#pragma once

#include "base/bulk_array.h"

namespace heaproot {

class RankedSet {
 public:
  RankedSet() = default;
  explicit RankedSet(const Bitset& members) : cells_(2 * members.words().size()) {
    for (size_t cell = 0; cell < cells_.size(); ++cell) {
      cells_[cell] = {static_cast<uint32_t>(members.words()[cell / 2] >> (cell % 2 * 32)), size_};
      size_ += std::popcount(cells_[cell].members);
    }
  }

  uint32_t size() const { return size_; }
  Bytes memory_bytes() const { return cells_.size() * sizeof(Cell); }
  bool contains(uint32_t number) const { return (cells_[number / 32].members >> (number % 32) & 1) != 0; }
  /// How many members are below `number`.
  uint32_t rank(uint32_t number) const {
    const Cell cell = cells_[number / 32];
    return cell.members_before + std::popcount(cell.members & ((1U << (number % 32)) - 1));
  }
  void prefetch(uint32_t number) const { heaproot::prefetch(&cells_[number / 32]); }

  /// Calls `visit(member)` for those from `first` up to `end`, ascending.
  template <typename Visit>
  void for_each(uint32_t first, uint32_t end, Visit visit) const {
    for (size_t cell = first / 32; cell * 32 < end; ++cell) {
      for_each_bit(cells_[cell].members, static_cast<uint32_t>(cell * 32), [&](uint32_t member) {
        if (member - first < end - first) visit(member);
      });
    }
  }

 private:
  struct Cell {
    uint32_t members;
    uint32_t members_before;
  };

  BulkArray<Cell> cells_;
  uint32_t size_ = 0;
};

}  // namespace heaproot
