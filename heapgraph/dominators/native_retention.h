// The native bytes that each node of a dominator tree retains. Few do, so only those take room.
#pragma once

#include <functional>

#include "heapgraph/heap_graph.h"

namespace heaproot {

class NativeRetention {
 public:
  NativeRetention() = default;
  /// `parent_of` gives the immediate dominator: kNoNode for garbage, and the top is its own. O(n log n) in those that
  /// do.
  NativeRetention(std::span<const NativeHolding> holdings, NodeId top, const std::function<NodeId(NodeId)>& parent_of);

  /// As it was stored: `nodes` ascend and are at most `top`, and each has its `bytes`.
  NativeRetention(std::vector<NodeId> nodes, std::vector<Bytes> bytes, NodeId top);

  /// Ascending.
  std::span<const NodeId> nodes() const { return nodes_; }
  [[gnu::always_inline]] Bytes operator[](NodeId node) const {
    return nodes_.empty() || !retains_.test(node) ? 0 : bytes_[index_of(node)];
  }

 private:
  [[gnu::noinline]] size_t index_of(NodeId node) const {
    return std::ranges::lower_bound(nodes_, node) - nodes_.begin();
  }

  Bitset retains_;
  std::vector<NodeId> nodes_;
  std::vector<Bytes> bytes_;
};

}  // namespace heaproot
