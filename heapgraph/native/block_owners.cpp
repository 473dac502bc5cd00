#include "heapgraph/native/block_owners.h"

#include <map>
#include <unordered_map>

namespace heaproot {
namespace {

/// Among this many blocks of one size and wrapper type, a real pointer is in at least a quarter, at the same place.
constexpr size_t kFewestAlikeBlocks = 20;
constexpr size_t kRealPointerOneIn = 4;

class OwnerSearch {
 public:
  OwnerSearch(const BlockIndex& index, const BlockGraph& edges, std::span<const ManagedPointer> pointers)
      : blocks_(index.blocks()), edges_(edges), pointers_(pointers), owners_(blocks_.size()), kinds_(blocks_.size()) {
    claimed_.reserve(blocks_.size());
  }

  std::vector<BlockOwner> run(std::span<const TypeId> node_types, const NativeRoots& roots) {
    claim_for_objects(PointerKind::Field, true);
    claim_for_objects(PointerKind::Element, true);
    claim_for_objects(PointerKind::Field, false);
    count_positions(node_types);

    for (const auto& [owner, pointers] : roots.variables) claim_all(pointers, owner, true);
    claim_all(roots.anonymous, {BlockOwner::Kind::Runtime}, true);
    spread(0, true);
    spread(0, false);

    size_t settled = claimed_.size();
    claim_for_objects(PointerKind::Number, true);
    claim_for_objects(PointerKind::Element, false);
    for (const auto& [owner, pointers] : roots.variables) claim_all(pointers, owner, false);
    spread(settled, false);

    settled = claimed_.size();
    claim_all(roots.stacks, {BlockOwner::Kind::Runtime}, true);
    spread(settled, true);
    return std::move(owners_);
  }

 private:
  /// Blocks that objects of one type point at, of one size.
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

  void count_positions(std::span<const TypeId> node_types) {
    std::pair<TypeId, Bytes> latest{};
    AlikeBlocks* alike = nullptr;
    for (const BlockId block : claimed_) {
      const std::pair key(node_types[owners_[block].id], blocks_[block].size());
      if (alike == nullptr || key != latest) alike = &alike_[latest = key];
      kinds_[block] = alike;
      ++alike->count;
      for (const BlockEdge edge : edges_.edges_of(block)) ++alike->pointers_at[edge.position];
    }
  }

  bool is_stale(BlockId block, BlockEdge edge) const {
    const AlikeBlocks* alike = kinds_[block];
    return alike != nullptr && alike->count >= kFewestAlikeBlocks &&
           alike->pointers_at.at(edge.position) * kRealPointerOneIn < alike->count;
  }

  /// Breadth first from `claimed_[first]` on, so that the nearest root wins, and of two as near the earlier.
  void spread(size_t first, bool only_exact) {
    for (size_t next = first; next < claimed_.size(); ++next) {
      const BlockId block = claimed_[next];
      for (const BlockEdge edge : edges_.edges_of(block)) {
        if ((edge.is_exact != 0 || !only_exact) && owners_[edge.target].kind == BlockOwner::Kind::Nobody &&
            !is_stale(block, edge))
          claim(edge.target, owners_[block]);
      }
    }
  }

  std::span<const AddressRange> blocks_;
  const BlockGraph& edges_;
  std::span<const ManagedPointer> pointers_;
  std::vector<BlockOwner> owners_;
  /// In the order in which they were claimed, which is also the queue of the search.
  std::vector<BlockId> claimed_;
  std::map<std::pair<TypeId, Bytes>, AlikeBlocks> alike_;
  /// By block. Null unless an object points at it.
  std::vector<const AlikeBlocks*> kinds_;
};

}  // namespace

std::vector<BlockOwner> find_block_owners(const BlockIndex& index, const BlockGraph& edges,
                                          std::span<const ManagedPointer> pointers, std::span<const TypeId> node_types,
                                          const NativeRoots& roots) {
  return OwnerSearch(index, edges, pointers).run(node_types, roots);
}

}  // namespace heaproot
