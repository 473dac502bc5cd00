// Where the edges of each node start, in little more than two bytes a node: as the distance from the start of its
// block.
#pragma once

#include "heapgraph/size_array.h"

namespace heaproot {

using EdgeId = uint32_t;

class EdgeStarts {
 public:
  EdgeStarts() = default;
  /// For `nodes` and one more, at which the last one's edges end.
  explicit EdgeStarts(size_t nodes, PageUse use = PageUse::Anywhere)
      : block_starts_(nodes / kBlock + 1, use), distances_(nodes + 1, use) {}

  [[gnu::always_inline]] EdgeId operator[](size_t node) const {
    return block_starts_[node / kBlock] + static_cast<EdgeId>(distances_[node]);
  }
  void prefetch(size_t node) const {
    heaproot::prefetch(&block_starts_[node / kBlock]);
    distances_.prefetch(node);
  }
  Bytes memory_bytes() const { return block_starts_.size() * sizeof(EdgeId) + distances_.memory_bytes(); }

  /// The first node of a block must be set before the others. Threads may set distinct blocks at once.
  void set(size_t node, EdgeId edge) {
    if (node % kBlock == 0) block_starts_[node / kBlock] = edge;
    distances_.set(node, edge - block_starts_[node / kBlock]);
  }
  /// The first node from `node` on that starts a block.
  static size_t next_block(size_t node) { return align_up(node, kBlock); }

 private:
  static constexpr size_t kBlock = 64;

  BulkArray<EdgeId> block_starts_;
  MostlySmall<uint16_t> distances_;
};

}  // namespace heaproot
