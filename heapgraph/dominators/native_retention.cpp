#include "heapgraph/dominators/native_retention.h"

#include <ranges>

namespace heaproot {

NativeRetention::NativeRetention(std::span<const NativeHolding> holdings, NodeId top,
                                 const std::function<NodeId(NodeId)>& parent_of) {
  if (holdings.empty()) return;
  retains_ = Bitset(size_t{top} + 1);
  std::vector<NodeId> parents_first;
  for (const NativeHolding& holding : holdings) {
    const auto known = std::ssize(parents_first);
    for (NodeId node = holding.node; parent_of(node) != kNoNode && retains_.insert(node); node = parent_of(node))
      parents_first.push_back(node);
    std::reverse(parents_first.begin() + known, parents_first.end());
  }
  nodes_ = parents_first;
  std::ranges::sort(nodes_);
  bytes_.resize(nodes_.size());
  for (const NativeHolding& holding : holdings) {
    if (retains_.test(holding.node)) bytes_[index_of(holding.node)] += holding.bytes;
  }
  for (const NodeId node : std::views::reverse(parents_first)) {
    if (parent_of(node) != node) bytes_[index_of(parent_of(node))] += bytes_[index_of(node)];
  }
}

NativeRetention::NativeRetention(std::vector<NodeId> nodes, std::vector<Bytes> bytes, NodeId top)
    : retains_(size_t{top} + 1), nodes_(std::move(nodes)), bytes_(std::move(bytes)) {
  for (const NodeId node : nodes_) retains_.set(node);
}

}  // namespace heaproot
