// Decides who holds each of malloc's blocks. No word says whether it is a pointer, and reused blocks are full of stale
// ones, so the most trustworthy claims are settled first. docs/native-memory.md lists the rules.
#pragma once

#include "dumpreader/native/block_graph.h"
#include "heapgraph/native/pointer_fields.h"

namespace heaproot {

struct BlockOwner {
  enum class Kind : uint8_t { Nobody, Object, Library, Runtime };

  Kind kind = Kind::Nobody;
  /// A node, or an index into `Target::modules`.
  uint32_t id = 0;
};

/// Pointers into blocks from outside the managed heap and outside other blocks.
struct NativeRoots {
  struct OfModule {
    BlockOwner owner;
    std::vector<BlockPointer> pointers;
  };

  std::vector<OfModule> variables;
  /// From the runtime's records of types, and whatever other memory has no name.
  std::vector<BlockPointer> anonymous;
  std::vector<BlockPointer> stacks;
};

/// By BlockId. `pointers` are those that may count, sorted by node. O(blocks + edges).
std::vector<BlockOwner> find_block_owners(const BlockIndex& index, const BlockGraph& edges,
                                          std::span<const ManagedPointer> pointers, const NarrowArray& node_types,
                                          const NativeRoots& roots);

}  // namespace heaproot
