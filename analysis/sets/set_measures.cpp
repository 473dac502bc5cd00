#include "analysis/sets/set_measures.h"

#include "analysis/sets/pieces.h"
#include "heapgraph/marking.h"

namespace heaproot {
namespace {

/// Garbage retains nothing, and so ranks by its own size.
Bytes rank_size(const HeapGraph& graph, const DominatorTree& tree, NodeId node) {
  const Bytes weight = tree.weight_of(node);
  return weight != 0 ? weight : graph.sizes[node];
}

}  // namespace

SetRanking::SetRanking(const LoadedHeap& heap, const ObjectSet& set, const Work& work) {
  const HeapGraph& graph = heap.graph;
  const DominatorTree& tree = heap.dominators(work);
  std::mutex mutex;
  for_each_piece(graph, set, work, "Ranking the objects", [&](std::span<const NodeId> members, size_t, unsigned) {
    std::unordered_map<Bytes, uint64_t> counts;
    auto latest = counts.end();
    uint64_t own_objects = 0;
    Bytes own_bytes = 0;
    for (const NodeId node : members) {
      const Bytes size = rank_size(graph, tree, node);
      if (latest == counts.end() || latest->first != size) latest = counts.try_emplace(size).first;
      ++latest->second;
      own_objects += graph.count_of(node);
      own_bytes += graph.sizes[node];
    }
    const std::lock_guard lock(mutex);
    for (const auto& [size, count] : counts) first_ranks_[size] += count;
    objects += own_objects;
    bytes += own_bytes;
  });
  for (uint64_t rank = 0; auto& [size, count] : first_ranks_) rank += std::exchange(count, rank);
}

std::vector<NodeId> SetRanking::page(const LoadedHeap& heap, const ObjectSet& set, Page page, const Work& work) const {
  const uint64_t end = std::min<uint64_t>(page.end(), set.size());
  if (page.offset >= end) return {};
  // For the sizes on the page, the rank of the next member.
  std::map<Bytes, uint64_t, std::greater<>> next_ranks;
  for (const auto& [size, rank] : first_ranks_) {
    if (rank <= page.offset) next_ranks.clear();
    if (rank < end) next_ranks.emplace(size, rank);
  }
  const Bytes largest = next_ranks.begin()->first;
  const Bytes smallest = next_ranks.rbegin()->first;
  const DominatorTree& tree = heap.dominators(work);
  std::vector<NodeId> nodes(end - page.offset);
  size_t missing = nodes.size();
  auto latest = next_ranks.begin();
  for (auto member = set.begin(); missing > 0 && member != ObjectSet::end(); ++member) {
    const Bytes size = rank_size(heap.graph, tree, *member);
    if (size < smallest || size > largest) continue;
    if (latest->first != size) latest = next_ranks.find(size);
    if (const uint64_t position = latest->second++ - page.offset; position < nodes.size()) {
      nodes[position] = *member;
      --missing;
    }
  }
  return nodes;
}

std::vector<SetShare> shares_by_path(const LoadedHeap& heap, const ObjectSet& set, const Work& work) {
  const std::span<const OwnerPathId> owners = heap.owner_paths(work);
  std::vector<SetShare> shares(heap.owners(work).paths.size());
  for (const NodeId node : set) {
    SetShare& share = shares[owners[node]];
    share = {owners[node], share.objects + heap.graph.count_of(node), share.bytes + heap.graph.sizes[node],
             std::min(share.first, node)};
  }
  std::erase_if(shares, [](const SetShare& share) { return share.path == kTopPath; });
  std::ranges::stable_sort(shares, std::greater(),
                           [](const SetShare& share) { return std::pair(share.objects, share.bytes); });
  return shares;
}

Freed retained_together(const HeapGraph& graph, const ObjectSet& set, const Work& work) {
  if (set.empty()) return {};
  Bitset members(graph.node_count());
  for (const NodeId node : set) members.set(node);
  const Bitset freed = freed_without(graph, members, work);
  Freed sum;
  for (size_t word = 0; word < freed.words().size(); ++word)
    for_each_bit(freed.words()[word], word * 64, [&](size_t node) { sum.managed += graph.sizes[node]; });
  for (const NativeHolding& holding : graph.native) sum.native += freed.test(holding.node) ? holding.bytes : 0;
  return sum;
}

}  // namespace heaproot
