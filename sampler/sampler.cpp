#include "sampler/sampler.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "heapgraph/dominators/live_types.h"
#include "heapgraph/ownership/ownership_builder.h"
#include "heapgraph/type_totals.h"
#include "sampler/selection.h"

namespace heaproot {
namespace {

constexpr std::string_view kStage = "Sampling";

uint64_t mix(uint64_t value) {
  value = (value ^ value >> 31) * 0x9E3779B97F4A7C15;
  return (value ^ value >> 29) * 0xBF58476D1CE4E5B9;
}

/// Numbers keys in the order in which they are first seen. The same few come again and again, so a small cache
/// answers most calls.
template <size_t Words>
class Numbering {
 public:
  using Key = std::array<uint64_t, Words>;

  uint32_t number_of(const Key& key) {
    auto& [recent_key, recent_number] = recent_[Hash()(key) >> 52];
    if (recent_number == UINT32_MAX || recent_key != key) {
      recent_key = key;
      recent_number = numbers_.try_emplace(key, numbers_.size()).first->second;
    }
    return recent_number;
  }

 private:
  struct Hash {
    uint64_t operator()(const Key& key) const {
      uint64_t hash = 0;
      for (const uint64_t word : key) hash = mix(hash + word);
      return hash;
    }
  };

  std::vector<std::pair<Key, uint32_t>> recent_{4096, {Key{}, UINT32_MAX}};
  std::unordered_map<Key, uint32_t, Hash> numbers_;
};

/// For each object, a small Bloom filter of the owner paths and fields that refer to it.
BulkArray<uint64_t> referrer_signatures(const HeapGraph& graph, const DominatorTree& tree,
                                        std::span<const OwnerPathId> owners) {
  BulkArray<uint64_t> signatures(graph.node_count());
  const auto bits = [](uint64_t hash) {
    return uint64_t{1} << (hash >> 58) | uint64_t{1} << (hash >> 52 & 63) | uint64_t{1} << (hash >> 46 & 63);
  };
  for (size_t root = 0; root < graph.roots.size(); ++root) {
    for (const NodeId target : graph.roots[root].targets) signatures[target] |= bits(mix(~root));
  }
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    if (!tree.is_live(node)) continue;
    const uint64_t source = mix(uint64_t{owners[node]} << 32 | graph.node_types[node]);
    for (EdgeId edge = graph.first_edge[node]; edge < graph.first_edge[node + 1]; ++edge) {
      signatures[graph.targets[edge]] |= bits(mix(source + graph.labels[edge]));
    }
  }
  return signatures;
}

struct Partition {
  /// For each node of the graph, the node of the sample that stands for it.
  BulkArray<NodeId> stand_ins;
  NodeId kept = 0;
  NodeId nodes = 0;
};

Partition partition(const HeapGraph& graph, const DominatorTree& tree, std::span<const OwnerPathId> owners,
                    const ObjectSet& kept) {
  Partition parts{BulkArray<NodeId>(graph.node_count())};
  std::ranges::fill(parts.stand_ins, kNoNode);
  for (const NodeId node : kept) parts.stand_ins[node] = parts.kept++;
  // Kept objects have the lowest numbers. In the tree's order, this test is much faster than `kept.contains`.
  const auto is_kept = [&](NodeId node) { return parts.stand_ins[node] < parts.kept; };
  parts.nodes = parts.kept;
  Numbering<4> folded;
  const auto fold = [&](NodeId node, const Numbering<4>::Key& key) {
    parts.stand_ins[node] = parts.kept + folded.number_of(key);
    parts.nodes = std::max(parts.nodes, parts.stand_ins[node] + 1);
  };

  const BulkArray<uint64_t> signatures = referrer_signatures(graph, tree, owners);
  const auto kind_of = [&](NodeId node) { return uint64_t{owners[node]} << 32 | graph.node_types[node]; };
  BulkArray<NodeId> kept_dominators(graph.node_count());
  for (const NodeId node : tree.order()) {
    if (!tree.is_object(node) || is_kept(node)) continue;
    const NodeId parent = tree.parent(node);
    const bool parent_is_folded = tree.is_object(parent) && !is_kept(parent);
    kept_dominators[node] = parent_is_folded ? kept_dominators[parent] : parent;
    fold(node, {kept_dominators[node], kind_of(node), parent_is_folded ? kind_of(parent) : 0, signatures[node]});
  }
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    if (!tree.is_live(node)) fold(node, {kNoNode, graph.node_types[node], 0, 0});
  }
  return parts;
}

struct Edge {
  NodeId from;
  NodeId to;
  Label label;
  uint32_t weight;
};

std::vector<Edge> merged_edges(const HeapGraph& graph, const DominatorTree& tree, const Partition& parts) {
  std::vector<Edge> edges;
  Numbering<2> numbering;
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    if (!tree.is_live(node)) continue;
    for (EdgeId edge = graph.first_edge[node]; edge < graph.first_edge[node + 1]; ++edge) {
      const Edge merged{parts.stand_ins[node], parts.stand_ins[graph.targets[edge]],
                        static_cast<Label>(graph.labels[edge]), 0};
      const uint32_t number = numbering.number_of({uint64_t{merged.from} << 32 | merged.to, merged.label});
      if (number == edges.size()) edges.push_back(merged);
      ++edges[number].weight;
    }
  }
  std::ranges::stable_sort(edges, {}, &Edge::from);
  return edges;
}

void add_nodes(const HeapGraph& graph, const Partition& parts, HeapGraph& sample, Sampling& sampling) {
  sampling.counts.resize(parts.nodes);
  std::vector<double> squares(parts.nodes);
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    const NodeId stand_in = parts.stand_ins[node];
    sample.node_types.set(stand_in, graph.node_types[node]);
    sample.sizes.set(stand_in, sample.sizes[stand_in] + graph.sizes[node]);
    ++sampling.counts[stand_in];
    squares[stand_in] += std::pow(static_cast<double>(graph.sizes[node]), 2);
  }
  for (NodeId node = parts.kept; node < parts.nodes; ++node) {
    const double count = sampling.counts[node];
    const double variance = squares[node] / count - std::pow(static_cast<double>(sample.sizes[node]) / count, 2);
    sampling.size_deviations.push_back(static_cast<uint32_t>(std::clamp(std::sqrt(std::max(variance, 0.0)), 0.0, 4e9)));
  }
  sample.addresses = AddressMap(graph.addresses.alignment());
  graph.addresses.for_each(0, graph.node_count(), graph.sizes, [&](NodeId node, Address address) {
    if (parts.stand_ins[node] < parts.kept) sample.addresses.add(parts.stand_ins[node], address, graph.sizes[node]);
  });
  std::map<NodeId, NativeHolding> native;
  for (const NativeHolding& holding : graph.native) {
    NativeHolding& sum = native[parts.stand_ins[holding.node]];
    sum = {parts.stand_ins[holding.node], sum.blocks + holding.blocks, sum.bytes + holding.bytes};
  }
  for (const auto& [node, holding] : native) sample.native.push_back(holding);

  std::map<NodeId, uint64_t> entries;
  for (const EntryCount entry : graph.entry_counts) entries[parts.stand_ins[entry.node]] += entry.count;
  for (const auto& [node, count] : entries)
    sample.entry_counts.push_back({node, static_cast<uint32_t>(std::min<uint64_t>(count, UINT32_MAX))});
}

}  // namespace

HeapGraph sample_graph(const HeapGraph& graph, uint64_t objects, const Work& work) {
  const DominatorTree tree(graph, work);
  const BulkArray<OwnerPathId> owners = OwnershipBuilder(1, work).add(0, graph);
  work.report(kStage, 0);
  const Partition parts = partition(graph, tree, owners, select_objects(graph, tree, owners, objects));
  work.report(kStage, 0.6);
  const std::vector<Edge> edges = merged_edges(graph, tree, parts);

  HeapGraph sample{.types = graph.types,
                   .roots = graph.roots,
                   .assemblies = graph.assemblies,
                   .pointer_size = graph.pointer_size,
                   .memory = graph.memory};
  Sampling sampling{.kept = parts.kept};
  sample.allocate(parts.nodes, static_cast<EdgeId>(edges.size()));
  add_nodes(graph, parts, sample, sampling);
  EdgeId next = 0;
  for (NodeId node = 0; node <= parts.nodes; ++node) {
    for (sample.first_edge.set(node, next); next < edges.size() && edges[next].from == node; ++next) {
      sample.targets[next] = edges[next].to;
      sample.labels.set(next, edges[next].label);
      sampling.edge_weights.push_back(edges[next].weight);
    }
  }
  for (Root& root : sample.roots) {
    for (NodeId& target : root.targets) target = parts.stand_ins[target];
    for (auto& [target, method] : std::exchange(root.methods, {}))
      root.methods[parts.stand_ins[target]] = std::move(method);
    std::ranges::sort(root.targets);
    root.targets.erase(std::unique(root.targets.begin(), root.targets.end()), root.targets.end());
  }
  for (const TypeTotal& total : live_type_totals(graph, tree)) sampling.retained_by_type[total.name] = total.retained;
  sample.sampling = std::move(sampling);
  return sample;
}

}  // namespace heaproot
