#include "dumpreader/native/malloc_heap.h"

#include <map>

#include "dumpreader/native/malloc_state.h"

namespace heaproot {
namespace {

constexpr Bytes kMallocPage = 4096;
/// Every arena but the main one is a chain of heaps, each of which starts at a multiple of this.
constexpr Bytes kHeapAlignment = 64 * kMiB;
constexpr Bytes kSmallestChunk = 32;
/// The links at the start of a free chunk, which malloc_trim leaves.
constexpr Bytes kFreeChunkLinks = 48;

// The low bits of a chunk's size.
constexpr uint64_t kPreviousInUse = 1;
constexpr uint64_t kIsMapped = 2;
constexpr uint64_t kOfOtherArena = 4;

/// Other data hardly ever walks this far as chunks, so a failure after so many is damage.
constexpr size_t kChunksOfSureHeap = 16;

/// One stretch of chunks, as far as it could be walked.
struct WalkedChunks {
  std::vector<AddressRange> used;
  std::vector<AddressRange> free;
  Address end = 0;
  bool whole = false;
};

/// Where a heap could not be extended, two headers without content close it.
bool is_fence(Address chunk, Bytes size) {
  return size <= kChunkHeader && align_up(chunk + 1, kMallocPage) - chunk <= 2 * kChunkHeader;
}

/// Ends at the chunk `top`, at a fence, or with the chunk that reaches the end of `room`.
WalkedChunks walk_chunks(WindowReader& memory, AddressRange room, Address top, uint64_t forbidden_bits) {
  WalkedChunks walked;
  std::optional<uint64_t> header = memory.word(room.start + 8);
  for (Address chunk = room.start; header && walked.used.size() < kMostMallocBlocks;) {
    const Bytes size = align_down(*header, 8);
    if (is_fence(chunk, size))
      return {std::move(walked.used), std::move(walked.free), align_up(chunk + 1, kMallocPage), true};
    if ((*header & forbidden_bits) != 0 || size < kSmallestChunk || size % kChunkHeader != 0 || size > room.end - chunk)
      break;
    const Address next = chunk + size;
    if (chunk == top || next == room.end) {
      walked.free.push_back({chunk, next});
      return {std::move(walked.used), std::move(walked.free), next, next % kMallocPage == 0};
    }
    // A free chunk repeats its size at the start of the next.
    const std::optional<uint64_t> repeated = memory.word(next);
    header = memory.word(next + 8);
    const bool is_used = (header.value_or(0) & kPreviousInUse) != 0;
    if (!is_used && repeated != size) break;
    (is_used ? walked.used : walked.free).push_back({chunk, next});
    chunk = next;
  }
  return walked;
}

class MallocReader {
 public:
  MallocReader(const AddressSpace& memory, const RangeSet& anonymous)
      : chunks_(memory), headers_(memory, 2 * kChunkHeader), anonymous_(anonymous) {}

  MallocHeap read(const RangeSet& variables) {
    for (const auto& [record, heaps] : find_heaps()) read_arena(record, heaps);
    const std::optional<MallocState> main = find_main_state(chunks_, variables);
    for (const AddressRange range : anonymous_ - RangeSet(owned_)) search_pages(range, main ? main->top : 0);
    if (main) states_.push_back(*main);
    const bool lacks_main = main_heaps_.empty() && main && anonymous_.contains(main->top);
    if (lacks_main) lose(anonymous_.range_at(main->top));
    heap_.arenas += lacks_main || main_is_damaged_ || !main_heaps_.empty() ? 1 : 0;
    heap_.damaged_arenas += lacks_main || main_is_damaged_ ? 1 : 0;
    take_out_freed(!main);

    heap_.owned = RangeSet(std::move(owned_));
    heap_.free = RangeSet(std::move(free_));
    heap_.unreadable = RangeSet(std::move(unreadable_));
    RangeSet trimmable;
    for (const AddressRange range : heap_.free)
      trimmable.append({align_up(range.start + kFreeChunkLinks, kMallocPage), align_down(range.end, kMallocPage)});
    heap_.trimmable = trimmable - RangeSet(std::move(kept_tops_));
    return std::move(heap_);
  }

 private:
  /// By the address of their arena's record. A heap starts with that address, its predecessor and its size.
  std::map<Address, std::vector<AddressRange>> find_heaps() {
    std::map<Address, std::vector<AddressRange>> arenas;
    for (const AddressRange range : anonymous_) {
      for (const AddressRange part : chunks_.space().captured(range)) {
        for (Address start = align_up(part.start, kHeapAlignment); part.contains(start); start += kHeapAlignment) {
          const Address record = headers_.word(start).value_or(0);
          const Bytes header = record % kHeapAlignment;
          const Bytes size = headers_.word(start + 16).value_or(0);
          if ((header == 32 || header == 48) && headers_.word(start + 8).value_or(1) % kHeapAlignment == 0 &&
              size > 0 && size % kMallocPage == 0 && size <= kHeapAlignment)
            arenas[record].push_back({start, std::min(start + size, range.end)});
        }
      }
    }
    return arenas;
  }

  void read_arena(Address record, const std::vector<AddressRange>& heaps) {
    ++heap_.arenas;
    const std::optional<MallocState> state = read_malloc_state(chunks_, record);
    std::vector<WalkedChunks> walks;
    for (const AddressRange heap : heaps) {
      if (!state) break;
      const Address first =
          heap.contains(record) ? align_up(state->end, kChunkHeader) : heap.start + record % kHeapAlignment;
      WalkedChunks walked = walk_chunks(chunks_, {first, heap.end}, state->top, kIsMapped);
      if (walked.whole && walked.end == heap.end) walks.push_back(std::move(walked));
    }
    if (!state || walks.size() < heaps.size()) {
      ++heap_.damaged_arenas;
      for (const AddressRange heap : heaps) lose(heap);
      return;
    }
    for (size_t index = 0; index < heaps.size(); ++index) {
      keep(heaps[index], std::move(walks[index]));
      // malloc_trim shortens only the main arena.
      if (heaps[index].contains(state->top)) kept_tops_.push_back({state->top, heaps[index].end});
    }
    states_.push_back(*state);
  }

  /// The main arena's memory and each mapped block start a page, with a header that has no chunk before it.
  void search_pages(AddressRange range, Address main_top) {
    Address page = 0;
    for (const AddressRange part : chunks_.space().captured(range)) {
      for (page = std::max(page, align_up(part.start, kMallocPage)); part.contains(page);) {
        const uint64_t header = headers_.word(page) == 0 ? headers_.word(page + 8).value_or(0) : 0;
        const Bytes size = align_down(header, kMallocPage);
        Address end = page + kMallocPage;
        if (header == (size | kIsMapped) && size > 0 && size <= range.end - page) {
          end = page + size;
          keep({page, end}, {.used = {{page, end}}});
        } else if (header % kChunkHeader == kPreviousInUse && header > kSmallestChunk && header < range.end - page) {
          end = std::max(end, try_main_heap({page, range.end}, main_top));
        }
        page = end;
      }
    }
  }

  /// Returns where the heap ends, or 0 if there is none.
  Address try_main_heap(AddressRange room, Address top) {
    WalkedChunks walked = walk_chunks(chunks_, room, top, kIsMapped | kOfOtherArena);
    if (walked.used.size() + walked.free.size() < (walked.whole ? 2 : kChunksOfSureHeap)) return 0;
    if (!walked.whole) {
      main_is_damaged_ = true;
      lose(room);
      return room.end;
    }
    main_heaps_.push_back({room.start, walked.end});
    keep(main_heaps_.back(), std::move(walked));
    return main_heaps_.back().end;
  }

  void keep(AddressRange heap, WalkedChunks walked) {
    owned_.push_back(heap);
    if (!walked.used.empty()) used_[heap.start] = std::move(walked.used);
    free_.insert(free_.end(), walked.free.begin(), walked.free.end());
  }

  void lose(AddressRange heap) {
    owned_.push_back(heap);
    unreadable_.push_back(heap);
  }

  void take_out_freed(bool guess_main) {
    std::vector<AddressRange>& blocks = heap_.blocks;
    for (const auto& [start, chunks] : std::exchange(used_, {})) {
      // Only in a damaged dump do two heaps overlap.
      if (blocks.size() + chunks.size() > kMostMallocBlocks || (!blocks.empty() && start < blocks.back().end)) {
        unreadable_.push_back({start, chunks.back().end});
      } else {
        blocks.insert(blocks.end(), chunks.begin(), chunks.end());
      }
    }
    FreedChunks freed(chunks_.space(), blocks);
    for (const MallocState& state : states_) freed.follow_fastbins(state);
    freed.follow_thread_caches();
    for (const AddressRange heap : guess_main ? main_heaps_ : std::vector<AddressRange>()) freed.guess_fastbins(heap);

    size_t kept = 0;
    for (size_t index = 0; index < blocks.size(); ++index) {
      if (freed.is_in_fastbin(index)) free_.push_back(blocks[index]);
      if (!freed.is_on_a_list(index)) blocks[kept++] = blocks[index];
    }
    blocks.resize(kept);
  }

  WindowReader chunks_;
  WindowReader headers_;
  const RangeSet& anonymous_;
  MallocHeap heap_;
  std::vector<MallocState> states_;
  std::map<Address, std::vector<AddressRange>> used_;
  std::vector<AddressRange> owned_;
  std::vector<AddressRange> free_;
  std::vector<AddressRange> unreadable_;
  std::vector<AddressRange> kept_tops_;
  std::vector<AddressRange> main_heaps_;
  bool main_is_damaged_ = false;
};

}  // namespace

MallocHeap read_malloc_heap(const AddressSpace& memory, const RangeSet& anonymous, const RangeSet& variables) {
  return MallocReader(memory, anonymous).read(variables);
}

}  // namespace heaproot
