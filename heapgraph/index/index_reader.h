// Answers from a .hrindex file by reading only the blocks that a question needs. Each block is checked as it is read.
//
// The graph and the dominator tree have their full sizes, but hold only the nodes that have been fetched. For one
// thread.
#pragma once

#include "heapgraph/index/index_records.h"
#include "heapgraph/snapshot/graph_blocks.h"
#include "heapgraph/snapshot/snapshot.h"

namespace heaproot {

class IndexReader {
 public:
  /// Null if the file is no index, or one of another version, whose snapshot must be used instead. Otherwise `header`
  /// gets all but the nodes.
  static Result<std::unique_ptr<IndexReader>> open(const std::string& path, const Work& work, Snapshot& header);

  /// Reads `nodes` into the tree and into `graph`, which is the header's. It ignores any that is no object.
  Status fetch(std::span<const NodeId> nodes, HeapGraph& graph);
  /// Reads the objects around `address`, so that `graph.node_at` can tell which covers it.
  Status fetch_at(Address address, HeapGraph& graph);

  const DominatorTree& dominators() const { return *tree_; }
  const ObjectCounts& counts() const { return summary_.counts; }
  Result<std::vector<TypeTotal>> live_types() const;
  /// `depth` is at most kIndexedDepth. Their nodes are not fetched.
  Result<std::vector<DominatorGroup>> groups(uint32_t depth) const;
  Result<OwnershipTree> owners() const;
  /// Once for each reference: garbage first, and then the live ones. Both descend.
  Result<std::span<const NodeId>> referrers(NodeId node);

  /// The error for an index whose parts disagree.
  tl::unexpected<Error> damaged(std::string_view what) const;

 private:
  struct Referrers {
    std::vector<size_t> starts;
    std::vector<NodeId> nodes;
  };

  IndexReader(std::string path, File file, const Work& work)
      : path_(std::move(path)), file_(std::move(file)), work_{work.threads} {}

  Status read_outline(Snapshot& header);
  Status read_summary(const HeapGraph& graph);
  Result<std::vector<uint8_t>> content_of(const BlockTable& table, size_t block) const;
  template <typename Record>
  Result<Record> read_record(IndexBlock block) const;
  Status read_nodes(size_t block, HeapGraph& graph);
  Status read_dominators(size_t block, HeapGraph& graph);

  std::string path_;
  File file_;
  Work work_;
  BlockTable snapshot_;
  BlockTable index_;
  GraphUnpacker unpacker_;
  NodeId node_count_ = 0;
  IndexSummary summary_;
  std::unique_ptr<DominatorTree> tree_;
  /// By block.
  std::vector<std::unique_ptr<Referrers>> referrers_;
};

}  // namespace heaproot
