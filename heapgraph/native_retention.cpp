#include "heapgraph/native_retention.h"

#include <ranges>

namespace heaproot {

NativeRetention::NativeRetention(std::span<const NativeHolding> holdings, std::span<const NodeId> parents) {
  if (holdings.empty()) return;
  retains_ = Bitset(parents.size());
  std::vector<NodeId> parents_first;
  for (const NativeHolding& holding : holdings) {
    const auto known = std::ssize(parents_first);
    for (NodeId node = holding.node; parents[node] != kNoNode && retains_.insert(node); node = parents[node])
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
    if (parents[node] != node) bytes_[index_of(parents[node])] += bytes_[index_of(node)];
  }
}

}  // namespace heaproot
