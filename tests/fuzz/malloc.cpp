// The memory of glibc's malloc, and the search for the owners of its blocks.
#include "heapgraph/native/block_owners.h"
#include "tests/fuzz/targets.h"
#include "tests/support/built_malloc.h"

namespace heaproot::fuzz {
namespace {

bool run_malloc(ByteView input) {
  const testing::FlatMemory memory{std::string(as_text(input))};
  const RangeSet all({memory.range()});
  const MallocHeap heap = read_malloc_heap(memory, all, input.size() % 2 == 0 ? RangeSet() : all);
  const RangeSet used(heap.blocks);
  Bytes sum = 0;
  for (const AddressRange block : heap.blocks) sum += block.size();
  require(std::ranges::is_sorted(heap.blocks, {}, &AddressRange::start) && sum == used.bytes(), "blocks are apart");
  require(((used | heap.free) - heap.owned).empty() && (heap.owned - all).empty(), "chunks lie in malloc's memory");

  const BlockIndex index(heap.blocks);
  std::vector<ManagedPointer> pointers;
  for (BlockId block = 0; block < heap.blocks.size(); block += 2) {
    require(index.find(heap.blocks[block].start + kChunkHeader).block == block, "a block is found by its address");
    pointers.push_back({0, block, PointerKind::Field, true});
  }
  const NarrowArray types(1, 1);
  find_block_owners(index, BlockGraph(memory, index, {}), pointers, types, {.stacks = pointers_in(memory, all, index)});
  return heap.arenas > 0;
}

std::vector<std::string> malloc_seeds() {
  testing::BuiltMalloc built;
  const std::string plain = built.memory.bytes;
  constexpr Address kFirst = testing::BuiltMalloc::kFirstOfArena;
  built.memory.put(testing::BuiltMalloc::kArena + 32, kFirst);
  built.memory.put(kFirst + 16, (kFirst + 64) ^ (kFirst + 16) >> 12);
  built.memory.put(kFirst + 144, testing::BuiltMalloc::kMapped + 16);
  return {plain, built.memory.bytes, plain + '\0'};
}

}  // namespace

Target malloc_target() { return {"malloc", run_malloc, malloc_seeds}; }

}  // namespace heaproot::fuzz
