#include "dumpreader/native/block_index.h"

namespace heaproot {
namespace {

/// Arenas lie 64 MB apart. A wider gap within one cluster would make its cells large.
constexpr Bytes kClusterGap = 16 * kMiB;
constexpr unsigned kSmallestCellShift = 8;

}  // namespace

BlockIndex::BlockIndex(std::span<const AddressRange> blocks) : blocks_(blocks) {
  if (blocks.empty()) return;
  bounds_ = {blocks.front().start, blocks.back().end};
  for (size_t first = 0, end = 1; first < blocks.size(); first = end++) {
    while (end < blocks.size() && blocks[end].start - blocks[end - 1].end <= kClusterGap) ++end;
    Cluster cluster{{blocks[first].start, blocks[end - 1].end}, kSmallestCellShift, cells_.size()};
    while (cluster.range.size() >> cluster.shift > end - first) ++cluster.shift;
    size_t block = first;
    for (Bytes cell = 0; cell <= (cluster.range.size() - 1) >> cluster.shift; ++cell) {
      while (blocks[block].end - cluster.range.start <= cell << cluster.shift) ++block;
      cells_.push_back(static_cast<BlockId>(block));
    }
    cells_.push_back(static_cast<BlockId>(end - 1));
    clusters_.push_back(cluster);
  }
}

BlockPointer BlockIndex::find_within(Address address) const {
  const auto cluster =
      std::ranges::upper_bound(clusters_, address, {}, [](const Cluster& one) { return one.range.end; });
  if (address < cluster->range.start) return {};
  const size_t cell = cluster->first_cell + ((address - cluster->range.start) >> cluster->shift);
  const auto block = std::ranges::upper_bound(blocks_.begin() + cells_[cell], blocks_.begin() + cells_[cell + 1],
                                              address, {}, &AddressRange::end);
  if (address < block->start + kChunkHeader) return {};
  const Bytes offset = address - block->start - kChunkHeader;
  return {static_cast<BlockId>(block - blocks_.begin()), offset == 0 || offset == 8};
}

}  // namespace heaproot
