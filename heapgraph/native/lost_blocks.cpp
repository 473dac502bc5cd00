#include "heapgraph/native/lost_blocks.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "dumpreader/native/window_reader.h"
#include "dumpreader/symbols/symbol_search.h"
#include "dumpreader/symbols/symbolizer.h"
#include "heapgraph/native/native_roots.h"

namespace heaproot {
namespace {

constexpr size_t kMostLostGroups = 200;
/// A table of methods or a callback comes early in a structure, and in one of its first blocks.
constexpr Bytes kBytesSearched = 256;
constexpr size_t kBlocksSearched = 8;
/// Where under a quarter of the blocks of one size point into a library, they are raw buffers with stale words.
constexpr uint64_t kRealLibraryOneIn = 4;
/// Symbols take time to read, so only groups of this size get names.
constexpr Bytes kSmallestNamedGroup = 100'000;
constexpr size_t kMostNamedGroups = 10;

class LostGrouper {
 public:
  LostGrouper(const ManagedHeap& heap, const BlockIndex& index, const BlockGraph& edges,
              std::span<const BlockOwner> owners)
      : target_(heap.target),
        blocks_(index.blocks()),
        edges_(edges),
        owners_(owners),
        reader_(*target_.memory, 4 * kKiB),
        seen_(blocks_.size()) {
    for (const FileMapping& mapping : target_.mappings) {
      if (is_native_image(target_, mapping.path) && !is_runtime_module(heap, mapping.path))
        libraries_.append(mapping.range);
    }
  }

  std::vector<LostBlocks> run(const std::vector<std::string>& binaries) {
    Bitset referred(blocks_.size());
    for (BlockId block = 0; block < blocks_.size(); ++block) {
      if (owners_[block].kind == BlockOwner::Kind::Library) add_kept(block);
      if (!is_lost(block)) continue;
      for (const BlockEdge edge : edges_.edges_of(block)) {
        if (edge.is_exact != 0 || edge.position < kBytesSearched / 8) referred.set(edge.target);
      }
    }
    // First those that no other leads to. Rings are left.
    for (const bool in_ring : {false, true}) {
      for (BlockId block = 0; block < blocks_.size(); ++block) {
        if (is_lost(block) && referred.test(block) == in_ring && seen_.insert(block)) add_structure(block);
      }
    }
    fold_stale_libraries();
    return largest_groups(binaries);
  }

 private:
  using Key = std::tuple<bool, Bytes, std::string_view>;

  struct Group {
    uint64_t count = 0;
    Bytes bytes = 0;
    std::map<Address, uint64_t> pointers;
  };

  bool is_lost(BlockId block) const { return owners_[block].kind == BlockOwner::Kind::Nobody; }
  Bytes size_of(BlockId block) const { return blocks_[block].size() - kChunkHeader; }

  void add_kept(BlockId block) {
    Group& group = groups_[{true, size_of(block), target_.modules[owners_[block].id].path}];
    ++group.count;
    group.bytes += blocks_[block].size();
  }

  void add_structure(BlockId head) {
    Bytes bytes = 0;
    Address into_library = 0;
    members_.assign(1, head);
    for (size_t next = 0; next < members_.size(); ++next) {
      const AddressRange block = blocks_[members_[next]];
      bytes += block.size();
      if (into_library == 0 && next < kBlocksSearched) into_library = first_pointer_into_library(content_of(block));
      for (const BlockEdge edge : edges_.edges_of(members_[next])) {
        if (is_lost(edge.target) && seen_.insert(edge.target)) members_.push_back(edge.target);
      }
    }
    const FileMapping* library = target_.mapping_at(into_library);
    Group& group = groups_[{false, size_of(head), library != nullptr ? library->path : std::string_view()}];
    ++group.count;
    group.bytes += bytes;
    if (library != nullptr) ++group.pointers[into_library];
  }

  Address first_pointer_into_library(AddressRange content) {
    Address found = 0;
    content.end = std::min(content.end, content.start + kBytesSearched);
    if (libraries_.empty()) return 0;
    reader_.for_each_pointer(content, {libraries_.ranges().front().start, libraries_.ranges().back().end},
                             [&](Address, uint64_t word) {
                               if (found == 0 && libraries_.contains(word)) found = word;
                             });
    return found;
  }

  void fold_stale_libraries() {
    std::map<Bytes, uint64_t> count_by_size;
    for (const auto& [key, group] : groups_)
      count_by_size[std::get<Bytes>(key)] += std::get<bool>(key) ? 0 : group.count;
    for (auto entry = groups_.begin(); entry != groups_.end();) {
      const auto [is_kept, size, library] = entry->first;
      if (is_kept || library.empty() || entry->second.count * kRealLibraryOneIn >= count_by_size[size]) {
        ++entry;
        continue;
      }
      Group& raw = groups_[{false, size, {}}];
      raw.count += entry->second.count;
      raw.bytes += entry->second.bytes;
      entry = groups_.erase(entry);
    }
  }

  std::vector<LostBlocks> largest_groups(const std::vector<std::string>& binaries) const {
    std::vector<const std::pair<const Key, Group>*> sorted;
    for (const auto& entry : groups_) sorted.push_back(&entry);
    std::ranges::stable_sort(sorted, std::greater(), [](const auto* entry) { return entry->second.bytes; });
    sorted.resize(std::min(sorted.size(), kMostLostGroups));

    Symbolizer symbols(target_, symbol_folders(binaries));
    std::vector<LostBlocks> found;
    for (const auto* entry : sorted) {
      const auto& [is_kept, size, library] = entry->first;
      const Group& group = entry->second;
      std::string symbol;
      if (found.size() < kMostNamedGroups && group.bytes >= kSmallestNamedGroup && !group.pointers.empty()) {
        const auto commonest = std::ranges::max_element(group.pointers, {}, [](const auto& one) { return one.second; });
        symbol = printable(symbols.symbol_at(commonest->first));
      }
      found.push_back({size, printable(base_name(library)), std::move(symbol), is_kept, group.count, group.bytes});
    }
    return found;
  }

  const Target& target_;
  std::span<const AddressRange> blocks_;
  const BlockGraph& edges_;
  std::span<const BlockOwner> owners_;
  WindowReader reader_;
  RangeSet libraries_;
  Bitset seen_;
  std::vector<BlockId> members_;
  std::map<Key, Group> groups_;
};

}  // namespace

std::vector<LostBlocks> group_lost_blocks(const ManagedHeap& heap, const BlockIndex& index, const BlockGraph& edges,
                                          std::span<const BlockOwner> owners,
                                          const std::vector<std::string>& binaries) {
  return LostGrouper(heap, index, edges, owners).run(binaries);
}

}  // namespace heaproot
