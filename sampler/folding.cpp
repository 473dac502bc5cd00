#include "sampler/folding.h"

#include <array>

#include "heapgraph/dominators/descent.h"

namespace heaproot {
namespace {

uint64_t mix(uint64_t value) {
  value = (value ^ value >> 31) * 0x9E3779B97F4A7C15;
  return (value ^ value >> 29) * 0xBF58476D1CE4E5B9;
}

/// Numbers keys in the order in which they are first seen. Open addressing, at most half full.
template <size_t Words>
class Numbering {
 public:
  using Key = std::array<uint64_t, Words>;

  size_t size() const { return size_; }

  uint32_t number_of(const Key& key) {
    if (2 * size_ == slots_.size()) grow();
    Slot& slot = find(key);
    if (slot.number_after == 0) slot = {key, ++size_};
    return slot.number_after - 1;
  }

 private:
  struct Slot {
    Key key;
    uint32_t number_after;
  };

  Slot& find(const Key& key) {
    uint64_t hash = 0;
    for (const uint64_t word : key) hash = mix(hash + word);
    for (size_t index = hash >> 24;; ++index) {
      Slot& slot = slots_[index & (slots_.size() - 1)];
      if (slot.number_after == 0 || slot.key == key) return slot;
    }
  }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, BulkArray<Slot>(2 * slots_.size()))) {
      if (slot.number_after != 0) find(slot.key) = slot;
    }
  }

  BulkArray<Slot> slots_{1024};
  uint32_t size_ = 0;
};

/// For each object, a small Bloom filter of what refers to it.
BulkArray<uint64_t> referrer_signatures(const HeapGraph& graph, const DominatorTree& tree,
                                        std::span<const OwnerPathId> owners, Likeness likeness) {
  constexpr EdgeId kAhead = 32;
  BulkArray<uint64_t> signatures(graph.node_count());
  if (likeness == Likeness::Nothing) return signatures;
  const auto bits = [](uint64_t hash) {
    return uint64_t{1} << (hash >> 58) | uint64_t{1} << (hash >> 52 & 63) | uint64_t{1} << (hash >> 46 & 63);
  };
  for (size_t root = 0; root < graph.roots.size(); ++root) {
    for (const NodeId target : graph.roots[root].targets) signatures[target] |= bits(mix(~root));
  }
  const bool by_field = likeness == Likeness::ReferringFields;
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    if (!tree.is_live(node)) continue;
    const uint64_t source = mix(uint64_t{owners[node]} << 32 | (by_field ? graph.node_types[node] : 0));
    for (EdgeId edge = graph.first_edge[node], end = graph.first_edge[node + 1]; edge < end; ++edge) {
      if (graph.targets.size() - edge > kAhead) prefetch(&signatures[graph.targets[edge + kAhead]]);
      signatures[graph.targets[edge]] |= bits(mix(source + (by_field ? graph.labels[edge] : 0)));
    }
  }
  return signatures;
}

/// Says whether there are at most `most` folded nodes.
bool choose_stand_ins(const HeapGraph& graph, const DominatorTree& tree, std::span<const OwnerPathId> owners,
                      Likeness likeness, uint64_t most, Folding& parts) {
  // Kept objects have the lowest numbers. This test is much faster than asking their set.
  const auto is_folded = [&](NodeId node) { return tree.is_object(node) && parts.stand_ins[node] >= parts.kept; };
  const auto kind_of = [&](NodeId node) { return uint64_t{owners[node]} << 32 | graph.node_types[node]; };
  const BulkArray<uint64_t> signatures = referrer_signatures(graph, tree, owners, likeness);
  Numbering<4> folded;
  const auto if_kept = [&](NodeId node) { return is_folded(node) ? 0 : node + 1; };
  const auto nearest_kept = [](unsigned, uint32_t above, const auto& own) { return own() != 0 ? own() : above; };
  descend(Trunk(tree, {}), if_kept, nearest_kept, [&](unsigned, NodeId node, uint32_t kept_dominator, uint32_t) {
    if (!is_folded(node) || folded.size() > most) return;
    const NodeId parent = tree.parent(node);
    const uint64_t above = likeness == Likeness::ReferringFields && is_folded(parent) ? kind_of(parent) : 0;
    parts.stand_ins[node] = parts.kept + folded.number_of({kept_dominator, kind_of(node), above, signatures[node]});
  });
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    if (!tree.is_live(node))
      parts.stand_ins[node] = parts.kept + folded.number_of({kNoNode, graph.node_types[node], 0, 0});
  }
  parts.nodes = parts.kept + static_cast<NodeId>(folded.size());
  return folded.size() <= most;
}

/// Says whether there are at most `most` nodes and edges.
bool merge_edges(const HeapGraph& graph, const DominatorTree& tree, uint64_t most, Folding& parts) {
  constexpr EdgeId kAhead = 32;
  Numbering<2> numbering;
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    if (!tree.is_live(node)) continue;
    for (EdgeId edge = graph.first_edge[node], end = graph.first_edge[node + 1]; edge < end; ++edge) {
      if (graph.targets.size() - edge > kAhead) prefetch(&parts.stand_ins[graph.targets[edge + kAhead]]);
      const FoldedEdge merged{parts.stand_ins[node], parts.stand_ins[graph.targets[edge]],
                              static_cast<Label>(graph.labels[edge]), 0};
      const uint32_t number = numbering.number_of({uint64_t{merged.from} << 32 | merged.to, merged.label});
      if (number == parts.edges.size()) parts.edges.push_back(merged);
      ++parts.edges[number].weight;
    }
    if (parts.nodes + parts.edges.size() > most) return false;
  }
  std::ranges::stable_sort(parts.edges, {}, &FoldedEdge::from);
  return true;
}

}  // namespace

std::optional<Folding> fold_objects(const HeapGraph& graph, const DominatorTree& tree,
                                    std::span<const OwnerPathId> owners, const ObjectSet& kept, Likeness likeness,
                                    uint64_t most) {
  Folding parts{BulkArray<NodeId>(graph.node_count())};
  std::ranges::fill(parts.stand_ins, kNoNode);
  for (const NodeId node : kept) parts.stand_ins[node] = parts.kept++;
  if (!choose_stand_ins(graph, tree, owners, likeness, most, parts) || !merge_edges(graph, tree, most, parts))
    return std::nullopt;
  return parts;
}

}  // namespace heaproot
