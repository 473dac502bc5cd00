#include "heapgraph/native/block_owners.h"

#include <deque>
#include <map>
#include <unordered_map>

namespace heaproot {
namespace {

/// Among this many blocks of one kind, a real pointer is in at least a quarter, at the same place.
constexpr size_t kFewestAlikeBlocks = 8;
constexpr size_t kRealPointerOneIn = 4;

/// A large block without such company may be a buffer in what the runtime has freed, whose words lead to the runtime's
/// other blocks. Its first words are those that a program writes first.
constexpr Bytes kSmallestBuffer = 2 * kKiB;
constexpr uint32_t kWordsOfBufferHeader = 2;

/// Which words of a block a search follows, from the most trusted on. Each includes those before it.
enum class Trust : uint8_t {
  Exact,
  Interior,
  /// At a place where few blocks of its kind have a pointer. That is right for a hash table, and wrong for a buffer.
  Unusual,
};

class OwnerSearch {
 public:
  OwnerSearch(const BlockIndex& index, const BlockGraph& edges, std::span<const ManagedPointer> pointers,
              const NarrowArray& node_types)
      : blocks_(index.blocks()),
        edges_(edges),
        pointers_(pointers),
        node_types_(node_types),
        owners_(blocks_.size()),
        kinds_(blocks_.size()),
        runtime_reaches_(blocks_.size()) {
    claimed_.reserve(blocks_.size());
  }

  std::vector<BlockOwner> run(const NativeRoots& roots) {
    claim_for_objects(PointerKind::Field, true);
    claim_for_objects(PointerKind::Element, true);
    claim_for_objects(PointerKind::Field, false);
    const size_t directly_held = claimed_.size();
    mark_reach_of_runtime(roots);
    for (const auto& [owner, pointers] : roots.variables) claim_all(pointers, owner, true);
    claim_all(roots.anonymous, {BlockOwner::Kind::Runtime}, true);
    spread(Trust::Exact);
    retry(0, Trust::Interior);

    claim_for_objects(PointerKind::Number, true);
    claim_for_objects(PointerKind::Element, false);
    for (const auto& [owner, pointers] : roots.variables) claim_all(pointers, owner, false);
    spread(Trust::Interior);
    // What an object points at is most often a buffer, so its unusual words never count.
    retry(directly_held, Trust::Unusual);

    claim_all(roots.stacks, {BlockOwner::Kind::Runtime}, true);
    spread(Trust::Exact);
    return std::move(owners_);
  }

 private:
  /// Blocks of one size, as many steps from objects of one type.
  struct AlikeBlocks {
    size_t count = 0;
    std::unordered_map<uint32_t, size_t> pointers_at;
  };

  void claim(BlockId block, BlockOwner owner) {
    if (owners_[block].kind != BlockOwner::Kind::Nobody) return;
    owners_[block] = owner;
    claimed_.push_back(block);
  }

  void claim_for_objects(PointerKind kind, bool only_exact) {
    for (const ManagedPointer& pointer : pointers_) {
      if (pointer.kind == kind && (pointer.is_exact || !only_exact))
        claim(pointer.block, {BlockOwner::Kind::Object, pointer.node});
    }
  }

  void claim_all(std::span<const BlockPointer> pointers, BlockOwner owner, bool only_exact) {
    for (const BlockPointer pointer : pointers) {
      if (pointer.is_exact || !only_exact) claim(pointer.block, owner);
    }
  }

  /// For the blocks that were claimed since the last call.
  void count_positions() {
    const auto fresh = std::span(claimed_).subspan(std::exchange(counted_, claimed_.size()));
    if (fresh.size() < kFewestAlikeBlocks) return;
    std::map<std::pair<TypeId, Bytes>, AlikeBlocks*> by_key;
    auto latest = by_key.end();
    for (const BlockId block : fresh) {
      if (owners_[block].kind != BlockOwner::Kind::Object) continue;
      const std::pair key(node_types_[owners_[block].id], blocks_[block].size());
      if (latest == by_key.end() || latest->first != key) latest = by_key.try_emplace(key).first;
      if (latest->second == nullptr) latest->second = &alike_.emplace_back();
      kinds_[block] = latest->second;
      ++latest->second->count;
      for (const BlockEdge edge : edges_.edges_of(block)) ++latest->second->pointers_at[edge.position];
    }
  }

  /// Up to the blocks that objects point at.
  void mark_reach_of_runtime(const NativeRoots& roots) {
    std::vector<BlockId> pending;
    const auto reach = [&](BlockId block, bool is_exact) {
      if (is_exact && owners_[block].kind == BlockOwner::Kind::Nobody && runtime_reaches_.insert(block))
        pending.push_back(block);
    };
    for (const auto& [owner, pointers] : roots.variables) {
      for (const BlockPointer pointer : pointers)
        reach(pointer.block, pointer.is_exact && owner.kind == BlockOwner::Kind::Runtime);
    }
    for (const BlockPointer pointer : roots.anonymous) reach(pointer.block, pointer.is_exact);
    while (!pending.empty()) {
      const BlockId block = pending.back();
      pending.pop_back();
      for (const BlockEdge edge : edges_.edges_of(block)) reach(edge.target, edge.is_exact != 0);
    }
  }

  Trust trust_in(BlockId block, BlockEdge edge) const {
    const AlikeBlocks* alike = kinds_[block];
    if (alike != nullptr && alike->count >= kFewestAlikeBlocks) {
      const size_t with_pointer = alike->pointers_at.at(edge.position);
      if (with_pointer * kRealPointerOneIn < alike->count) return Trust::Unusual;
      // zlib aligns its state within a block. That nearly all have this pointer says more than where it points.
      if ((alike->count - std::min(with_pointer, alike->count)) * kRealPointerOneIn < alike->count) return Trust::Exact;
    } else if (owners_[block].kind != BlockOwner::Kind::Runtime && blocks_[block].size() >= kSmallestBuffer &&
               edge.position >= kWordsOfBufferHeader && runtime_reaches_.test(edge.target)) {
      return Trust::Unusual;
    }
    return edge.is_exact != 0 ? Trust::Exact : Trust::Interior;
  }

  void follow(size_t position, Trust least) {
    const BlockId block = claimed_[position];
    bool has_doubts = false;
    for (const BlockEdge edge : edges_.edges_of(block)) {
      if (owners_[edge.target].kind != BlockOwner::Kind::Nobody) continue;
      const bool is_trusted = trust_in(block, edge) <= least;
      if (is_trusted) claim(edge.target, owners_[block]);
      has_doubts = has_doubts || !is_trusted;
    }
    if (has_doubts) in_doubt_.push_back(position);
  }

  /// Breadth first, so that the nearest root wins, and of two as near the earlier.
  void spread(Trust least) {
    for (; followed_ < claimed_.size(); ++followed_) {
      if (followed_ >= counted_) count_positions();
      follow(followed_, least);
    }
  }

  /// Goes on from the words that were not trusted before, in the blocks from `claimed_[first]` on.
  void retry(size_t first, Trust least) {
    for (const size_t position : std::exchange(in_doubt_, {})) {
      if (position >= first) follow(position, least);
    }
    spread(least);
  }

  std::span<const AddressRange> blocks_;
  const BlockGraph& edges_;
  std::span<const ManagedPointer> pointers_;
  const NarrowArray& node_types_;
  std::vector<BlockOwner> owners_;
  /// In the order in which they were claimed, which is also the queue of the search.
  std::vector<BlockId> claimed_;
  size_t followed_ = 0;
  size_t counted_ = 0;
  /// Positions in `claimed_` of the blocks with a word that was passed over.
  std::vector<size_t> in_doubt_;
  std::deque<AlikeBlocks> alike_;
  /// By block. May be null.
  std::vector<const AlikeBlocks*> kinds_;
  Bitset runtime_reaches_;
};

}  // namespace

std::vector<BlockOwner> find_block_owners(const BlockIndex& index, const BlockGraph& edges,
                                          std::span<const ManagedPointer> pointers, const NarrowArray& node_types,
                                          const NativeRoots& roots) {
  return OwnerSearch(index, edges, pointers, node_types).run(roots);
}

}  // namespace heaproot
