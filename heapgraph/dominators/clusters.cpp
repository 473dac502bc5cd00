#include "heapgraph/dominators/clusters.h"

#include <array>

namespace heaproot {
namespace {

/// The lowest bit of each of eight bytes, side by side.
uint64_t lowest_bits_of_bytes(uint64_t bytes) { return (bytes & 0x0101010101010101) * 0x0102040810204080 >> 56; }

}  // namespace

Clusters::Clusters(const HeapGraph& graph, NodeId stretch_size, const Work& work)
    : objects_(graph.node_count()), stretch_size_(stretch_size), most_exits_(stretch_count()) {
  const size_t top = objects_ + graph.roots.size();
  Bitset heads(top + 1);
  Bitset referred_nearby(objects_);
  const Work quiet{work.threads};
  quiet.for_each("", stretch_count(), [&](size_t index, unsigned) {
    const auto [first, end] = stretch(index);
    // 0, 1, or 3 for more. The last counts the references to other stretches.
    std::vector<uint8_t> referrers(align_up(end - first, 64) + 1);
    std::array<NodeId, 512> distant{};
    const EdgeId last_edge = graph.first_edge[end];
    for (EdgeId edge = graph.first_edge[first]; edge < last_edge;) {
      size_t count = 0;
      for (const EdgeId stop = edge + std::min<EdgeId>(distant.size(), last_edge - edge); edge < stop; ++edge) {
        const NodeId target = distant[count] = graph.targets[edge];
        const bool is_near = target - first < end - first;
        uint8_t& seen = referrers[is_near ? target - first : referrers.size() - 1];
        seen = (seen << 1 | 1) & 3;
        count += is_near ? 0 : 1;
      }
      for (size_t done = 0; done < count; ++done) prefetch(&heads.words()[distant[done] / 64]);
      for (size_t done = 0; done < count; ++done) heads.insert_shared(distant[done]);
    }
    for (NodeId start = first; start < end; start += 64) {
      uint64_t any = 0;
      uint64_t several = 0;
      for (size_t byte = 0; byte < 64; byte += 8) {
        const auto eight = load<uint64_t>(&referrers[start - first + byte]);
        any |= lowest_bits_of_bytes(eight) << byte;
        several |= lowest_bits_of_bytes(eight >> 1) << byte;
      }
      referred_nearby.words()[start / 64] = any;
      std::atomic_ref(heads.words()[start / 64]).fetch_or(several);
    }
  });
  for (const Root& root : graph.roots) {
    for (const NodeId target : root.targets) heads.set(target);
  }
  for (size_t node = objects_; node <= top; ++node) heads.set(node);

  for (size_t index = 0; index < stretch_count(); ++index) {
    const auto [first, end] = stretch(index);
    most_exits_[index] = graph.first_edge[end] - graph.first_edge[first];
    for (NodeId start = first; start < end; start += 64)
      most_exits_[index] -= std::popcount(referred_nearby.words()[start / 64] & ~heads.words()[start / 64]);
  }
  heads_ = RankedSet(heads);
}

}  // namespace heaproot
