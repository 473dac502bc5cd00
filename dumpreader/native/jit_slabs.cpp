#include "dumpreader/native/jit_slabs.h"

#include <unordered_map>
#include <unordered_set>

#include "dumpreader/native/window_reader.h"

namespace heaproot {

std::vector<BlockPointer> find_jit_slabs(const AddressSpace& memory, const BlockIndex& index,
                                         std::span<const ManagedThread> threads) {
  // A slab starts with the next one, its size, and the thread that gave it back (JitHost::Slab).
  constexpr Bytes kSlabUnit = 64 * kKiB;
  constexpr Bytes kSmallestUncached = kMiB;
  std::unordered_set<Address> known_threads;
  for (const ManagedThread& thread : threads) known_threads.insert(thread.address);

  WindowReader headers(memory, 24);
  std::vector<BlockPointer> slabs;
  std::unordered_map<BlockId, BlockId> unconfirmed_before;
  for (BlockId block = 0; block < index.blocks().size(); ++block) {
    const AddressRange chunk = index.blocks()[block];
    if (chunk.size() < kSlabUnit || chunk.size() >= kSmallestUncached) continue;
    const Address start = chunk.start + kChunkHeader;
    const BlockPointer next = index.find(headers.word(start).value_or(0));
    if (headers.word(start + 8) != align_down(chunk.size(), kSlabUnit)) continue;
    if (known_threads.contains(headers.word(start + 16).value_or(0))) {
      slabs.push_back({block, true});
    } else if (next.is_exact) {
      // Its thread may have ended, as the one for tiered compilation does when it is idle.
      unconfirmed_before[next.block] = block;
    }
  }
  for (size_t position = 0; position < slabs.size(); ++position) {
    if (auto before = unconfirmed_before.extract(slabs[position].block)) slabs.push_back({before.mapped(), true});
  }
  return slabs;
}

}  // namespace heaproot
