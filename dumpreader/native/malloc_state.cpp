#include "dumpreader/native/malloc_state.h"

#include <array>

#include "dumpreader/native/malloc_heap.h"

namespace heaproot {
namespace {

/// Where `top` is in a malloc_state: from glibc 2.27, before that, and in the versions without fastbins.
constexpr std::array<Bytes, 3> kTopOffsets = {96, 88, 8};
constexpr Bytes kFastbinCount = 10;
/// The last bin is never used, so both of its links point at 16 bytes before the first.
constexpr Bytes kTopToLastBin = 2032;
constexpr Bytes kTopToEnd = 2104;
constexpr Bytes kLargestFastChunk = 128;
constexpr Bytes kMostLibcVariables = kMiB;

/// A tcache_perthread_struct has counts, and then the first entry of each list.
struct CacheShape {
  Bytes chunk_size;
  Bytes first_entry;
  /// Of each count, or 0 where they count the room that is left instead.
  Bytes count_size;
};
constexpr std::array kCacheShapes = {CacheShape{0x290, 128, 2}, CacheShape{0x250, 64, 1}, CacheShape{0x300, 152, 0}};
constexpr Bytes kCacheLists = 64;

bool is_unused_bin(WindowReader& memory, Address bin) {
  return memory.word(bin) == bin - kChunkHeader && memory.word(bin + 8) == bin - kChunkHeader;
}

MallocState state_with_top_at(WindowReader& memory, Address top, bool has_fastbins) {
  MallocState state{.end = top + kTopToEnd};
  for (Bytes bin = kFastbinCount; has_fastbins && bin > 0; --bin)
    state.fastbins.push_back(memory.word(top - 8 * bin).value_or(0));
  state.top = memory.word(top).value_or(0);
  return state;
}

/// Since glibc 2.32, a link is stored mixed with its own address.
Address unmangled(Address link, Address stored_at) { return link ^ stored_at >> 12; }

}  // namespace

std::optional<MallocState> read_malloc_state(WindowReader& memory, Address address) {
  // Other bins may be empty too, so the farthest place is tried first.
  for (const Bytes offset : kTopOffsets) {
    if (is_unused_bin(memory, address + offset + kTopToLastBin))
      return state_with_top_at(memory, address + offset, offset > 8 * kFastbinCount);
  }
  return std::nullopt;
}

std::optional<MallocState> find_main_state(WindowReader& memory, const RangeSet& variables) {
  Address last_bin = 0;
  for (const AddressRange range : variables) {
    const Address end = range.start + std::min(range.size(), kMostLibcVariables);
    for (Address bin = range.start + kTopToLastBin; bin < end; bin += 8) {
      if (is_unused_bin(memory, bin)) last_bin = bin;
    }
  }
  // A dump may have only the start of the record.
  if (last_bin == 0 || !memory.word(last_bin - kTopToLastBin + kTopToEnd - 8)) return std::nullopt;
  // Words that are no fastbins lead to no chunk, so they do no harm.
  MallocState state = state_with_top_at(memory, last_bin - kTopToLastBin, true);
  if (state.top == 0 || state.top % kChunkHeader != 0 || variables.contains(state.top)) return std::nullopt;
  return state;
}

FreedChunks::FreedChunks(const AddressSpace& memory, std::span<const AddressRange> chunks)
    : memory_(memory, kKiB), chunks_(chunks), lists_(chunks.size()) {}

std::optional<size_t> FreedChunks::index_of(Address chunk) const {
  const auto found = std::ranges::lower_bound(chunks_, chunk, {}, &AddressRange::start);
  if (found == chunks_.end() || found->start != chunk) return std::nullopt;
  return found - chunks_.begin();
}

void FreedChunks::follow(Address link, Bytes bias, List list) {
  std::optional<size_t> index = index_of(link - bias);
  const Bytes size = index ? chunks_[*index].size() : 0;
  while (index && lists_[*index] == List::None && chunks_[*index].size() == size) {
    lists_[*index] = list;
    const Address stored_at = chunks_[*index].start + kChunkHeader;
    const Address next = memory_.word(stored_at).value_or(0);
    index = index_of(unmangled(next, stored_at) - bias);
    if (!index) index = index_of(next - bias);
  }
}

void FreedChunks::follow_fastbins(const MallocState& state) {
  for (const Address first : state.fastbins) follow(first, 0, List::Fastbin);
}

void FreedChunks::guess_fastbins(AddressRange heap) {
  WindowReader rising(memory_.space());
  const auto first = std::ranges::lower_bound(chunks_, heap.start, {}, &AddressRange::start);
  for (size_t index = first - chunks_.begin(); index < chunks_.size() && chunks_[index].start < heap.end; ++index) {
    const AddressRange chunk = chunks_[index];
    if (chunk.size() > kLargestFastChunk || lists_[index] != List::None) continue;
    const Address stored_at = chunk.start + kChunkHeader;
    const Address next = unmangled(rising.word(stored_at).value_or(0), stored_at);
    const std::optional<size_t> linked = heap.contains(next) ? index_of(next) : std::nullopt;
    // The last of each list is missed, and a block that was handed out again and never written counts.
    if (linked && chunks_[*linked].size() == chunk.size()) lists_[index] = List::Fastbin;
  }
}

std::vector<Address> FreedChunks::cache_entries(AddressRange chunk) {
  const auto* const shape = std::ranges::find(kCacheShapes, chunk.size(), &CacheShape::chunk_size);
  if (shape == kCacheShapes.end()) return {};
  const Address counts = chunk.start + kChunkHeader;
  std::vector<Address> entries;
  for (Bytes list = 0; list < kCacheLists; ++list) {
    const uint64_t count =
        memory_.word(counts + list * shape->count_size).value_or(0) & ((uint64_t{1} << 8 * shape->count_size) - 1);
    const Address entry = memory_.word(counts + shape->first_entry + 8 * list).value_or(0);
    if (shape->count_size != 0 && (count == 0) != (entry == 0)) return {};
    if (entry == 0) continue;
    const std::optional<size_t> index = index_of(entry - kChunkHeader);
    if (index && chunks_[*index].size() != (list + 2) * kChunkHeader) return {};
    if (!index && shape->count_size == 0) return {};
    entries.push_back(entry);
  }
  return entries;
}

void FreedChunks::follow_thread_caches() {
  for (const AddressRange chunk : chunks_) {
    if (chunk.size() < kCacheShapes[1].chunk_size || chunk.size() > kCacheShapes[2].chunk_size) continue;
    for (const Address entry : cache_entries(chunk)) follow(entry, kChunkHeader, List::ThreadCache);
  }
}

}  // namespace heaproot
