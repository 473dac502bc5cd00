#include "dumpreader/native/block_graph.h"

#include "dumpreader/native/window_reader.h"

namespace heaproot {

BlockGraph::BlockGraph(const AddressSpace& memory, const BlockIndex& index, const Work& work)
    : pieces_((index.blocks().size() + kBlocksPerPiece - 1) / kBlocksPerPiece) {
  const std::span<const AddressRange> blocks = index.blocks();
  std::vector<WindowReader> readers(work.threads, WindowReader(memory));
  work.for_each("Reading native memory", pieces_.size(), [&](size_t number, unsigned worker) {
    Piece piece{{0}};
    const size_t end = std::min(blocks.size(), (number + 1) * kBlocksPerPiece);
    for (size_t block = number * kBlocksPerPiece; block < end; ++block) {
      const AddressRange content = content_of(blocks[block]);
      BlockPointer previous;
      readers[worker].for_each_pointer(content, index.bounds(), [&](Address address, uint64_t word) {
        const BlockPointer found = index.find(word);
        if (found.block == kNoBlock || found.block == block) return;
        // A table of pointers into one buffer needs only its first.
        if (found.block == previous.block && (previous.is_exact || !found.is_exact)) return;
        previous = found;
        piece.edges.push_back(
            {found.block, static_cast<uint32_t>((address - content.start) / 8) & INT32_MAX, found.is_exact});
      });
      piece.first_edge.push_back(piece.edges.size());
    }
    pieces_[number] = std::move(piece);
  });
}

std::vector<BlockPointer> pointers_in(const AddressSpace& memory, const RangeSet& ranges, const BlockIndex& index) {
  std::vector<BlockPointer> found;
  WindowReader reader(memory);
  for (const AddressRange range : ranges) {
    for (const AddressRange part : memory.captured(range)) {
      reader.for_each_pointer({align_up(part.start, 8), part.end}, index.bounds(), [&](Address, uint64_t word) {
        if (const BlockPointer pointer = index.find(word); pointer.block != kNoBlock) found.push_back(pointer);
      });
    }
  }
  return found;
}

}  // namespace heaproot
