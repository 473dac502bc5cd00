#include "heapgraph/ownership/address_order.h"

#include <numeric>

#include "base/memory_need.h"

namespace heaproot {

void sort_roughly(BulkVector<NodeId>& nodes, NodeId node_count) {
  constexpr size_t kShort = 50'000;
  constexpr unsigned kBucketBits = 11;
  constexpr size_t kJumpsOneIn = 8;
  if (nodes.size() < kShort) return;
  const unsigned shift = std::max<unsigned>(std::bit_width(node_count), kBucketBits) - kBucketBits;
  size_t jumps = 0;
  for (size_t index = 1; index < nodes.size(); ++index)
    jumps += nodes[index] >> shift != nodes[index - 1] >> shift ? 1 : 0;
  if (jumps * kJumpsOneIn < nodes.size()) return;

  require_memory(sizeof(NodeId) * nodes.size());
  BulkVector<NodeId> sorted(nodes.size());
  for (const unsigned digit : {shift - std::min(shift, kBucketBits), shift}) {
    std::vector<size_t> next(size_t{1} << kBucketBits);
    const auto slot = [&](NodeId node) -> size_t& { return next[(node >> digit) % (1U << kBucketBits)]; };
    for (const NodeId node : nodes) ++slot(node);
    std::exclusive_scan(next.begin(), next.end(), next.begin(), size_t{0});
    for (const NodeId node : nodes) sorted[slot(node)++] = node;
    std::swap(nodes, sorted);
  }
}

}  // namespace heaproot
