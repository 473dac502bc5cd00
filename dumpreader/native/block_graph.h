// The words in malloc's blocks that point into other blocks. Any of them may be stale: nothing says which are pointers.
#pragma once

#include "base/work.h"
#include "dumpreader/native/block_index.h"

namespace heaproot {

struct BlockEdge {
  BlockId target = 0;
  /// In words from the start of the block that holds it.
  uint32_t position : 31 = 0;
  uint32_t is_exact : 1 = 0;
};

class BlockGraph {
 public:
  /// Reads every block once.
  BlockGraph(const AddressSpace& memory, const BlockIndex& index, const Work& work);

  std::span<const BlockEdge> edges_of(BlockId block) const {
    const Piece& piece = pieces_[block / kBlocksPerPiece];
    const size_t at = block % kBlocksPerPiece;
    return std::span(piece.edges).subspan(piece.first_edge[at], piece.first_edge[at + 1] - piece.first_edge[at]);
  }

 private:
  static constexpr size_t kBlocksPerPiece = 4096;

  struct Piece {
    std::vector<size_t> first_edge;
    std::vector<BlockEdge> edges;
  };

  std::vector<Piece> pieces_;
};

/// The words of `ranges` that point into blocks, in address order.
std::vector<BlockPointer> pointers_in(const AddressSpace& memory, const RangeSet& ranges, const BlockIndex& index);

/// What the program may use of a block. Its last word lies in the next chunk's header.
inline AddressRange content_of(AddressRange block) { return {block.start + kChunkHeader, block.end + 8}; }

}  // namespace heaproot
