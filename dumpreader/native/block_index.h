// From an address to the malloc block around it. Most words are no such address, and two comparisons turn them away.
#pragma once

#include <algorithm>

#include "dumpreader/native/malloc_heap.h"

namespace heaproot {

/// An index into `MallocHeap::blocks`.
using BlockId = uint32_t;
inline constexpr BlockId kNoBlock = UINT32_MAX;

struct BlockPointer {
  BlockId block = kNoBlock;
  /// It is what malloc returned, or 8 more, as SQLite hands out. Any other is more often a stale word.
  bool is_exact = false;
};

class BlockIndex {
 public:
  /// `blocks` must outlive it. It takes 4 bytes for each block, or for each 256 bytes if that is less.
  explicit BlockIndex(std::span<const AddressRange> blocks);

  std::span<const AddressRange> blocks() const { return blocks_; }
  AddressRange bounds() const { return bounds_; }

  /// A pointer to a chunk's header counts as none: it is a stale link of a list of free chunks.
  BlockPointer find(Address address) const {
    return address - bounds_.start < bounds_.size() ? find_within(address) : BlockPointer();
  }

 private:
  /// Blocks that lie close together, with the first block that ends in or after each cell of 2^shift bytes.
  struct Cluster {
    AddressRange range;
    unsigned shift = 0;
    size_t first_cell = 0;
  };

  BlockPointer find_within(Address address) const;

  std::span<const AddressRange> blocks_;
  AddressRange bounds_;
  std::vector<Cluster> clusters_;
  std::vector<BlockId> cells_;
};

}  // namespace heaproot
