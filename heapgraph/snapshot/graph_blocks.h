// A graph as blocks: its outline, then its nodes a block at a time. Each block stores like with like and edges as
// distances, which is what lets zstd reach a few bytes an object.
#pragma once

#include <span>

#include "base/work.h"
#include "heapgraph/heap_graph.h"
#include "heapgraph/snapshot/block_file.h"

namespace heaproot {

/// Large blocks compress best. Small ones are for reading a few.
inline constexpr NodeId kUsualNodesPerBlock = 1 << 17;

/// How nodes are divided into blocks: all but the last have the same number, a power of two.
class NodeBlocks {
 public:
  struct Range {
    NodeId first;
    NodeId end;
  };

  NodeBlocks() = default;
  /// With the smallest blocks of which `count` are enough.
  NodeBlocks(NodeId nodes, size_t count);
  /// In blocks of at most `size`.
  static NodeBlocks of_size(NodeId nodes, NodeId size) { return {nodes, (size_t{nodes} + size - 1) / size}; }

  size_t count() const { return (nodes_ + size_ - 1) / size_; }
  size_t block_of(NodeId node) const { return node / size_; }
  Range operator[](size_t block) const {
    return {static_cast<NodeId>(block * size_), static_cast<NodeId>(std::min((block + 1) * size_, nodes_))};
  }

 private:
  uint64_t nodes_ = 0;
  uint64_t size_ = 1;
};

/// All but `graph.assemblies`, which a snapshot keeps with its facts.
std::vector<PackedBlock> pack_graph(const HeapGraph& graph, const Work& work,
                                    NodeId nodes_per_block = kUsualNodesPerBlock);

/// Reads the blocks of a graph in any order. It checks every index, so the nodes that it has read are safe to analyse.
class GraphUnpacker {
 public:
  /// Fills in what `graph` has besides nodes, and sizes its arrays. `block_sizes` are those of the unpacked node
  /// blocks.
  static Result<GraphUnpacker> open(ByteView outline, std::span<const Bytes> block_sizes, uint32_t version, PageUse use,
                                    HeapGraph& graph);

  const NodeBlocks& blocks() const { return blocks_; }
  bool has_read(size_t block) const { return parts_[block].has_value(); }
  /// Threads may read distinct blocks at once. False if the block is damaged, after which `graph` must not be used.
  bool read(size_t block, ByteView content, HeapGraph& graph);
  /// Call after reading: it gives `graph` the addresses, entries and native blocks of all that has been read.
  void finish(HeapGraph& graph) const;

  /// What a block has besides the graph's arrays.
  struct Part {
    AddressMap addresses;
    std::vector<EntryCount> entry_counts;
    std::vector<NativeHolding> native;
  };
  /// What decoding needs of a type, in one cache line's reach.
  struct TypeBrief {
    uint32_t base_size;
    uint32_t links;
    bool is_array;
  };

 private:
  uint32_t version_ = 0;
  NodeBlocks blocks_;
  std::vector<uint64_t> first_edges_ = {0};
  std::vector<TypeBrief> briefs_;
  std::vector<std::optional<Part>> parts_;
};

/// Checks every index, so that whatever it returns is safe to analyse.
Result<HeapGraph> unpack_graph(std::span<const PackedBlock> blocks, uint32_t version, const Work& work);

/// The types alone. Empty if they are damaged.
std::vector<TypeInfo> unpack_types(std::span<const PackedBlock> blocks, uint32_t version);

}  // namespace heaproot
