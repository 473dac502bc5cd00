#include "sampler/sampler.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "heapgraph/dominators/live_types.h"
#include "heapgraph/ownership/ownership_builder.h"
#include "heapgraph/type_totals.h"
#include "sampler/folding.h"
#include "sampler/selection.h"

namespace heaproot {
namespace {

constexpr std::string_view kStage = "Sampling";

/// The sample's nodes and edges may be one in this many of the graph's, or so many for each kept object.
constexpr uint64_t kLargestShareOneIn = 20;
constexpr uint64_t kLargestPerKeptObject = 20;
/// Below this, the size of the file is that of its names.
constexpr uint64_t kAlwaysSmallEnough = 100'000;

Folding finest_folding(const HeapGraph& graph, const DominatorTree& tree, std::span<const OwnerPathId> owners,
                       uint64_t objects) {
  const ObjectSet kept = select_objects(graph, tree, owners, objects);
  const uint64_t most = std::max({(graph.node_count() + graph.targets.size()) / kLargestShareOneIn,
                                  objects * kLargestPerKeptObject, kAlwaysSmallEnough});
  for (const Likeness likeness : {Likeness::ReferringFields, Likeness::ReferringOwners}) {
    if (std::optional<Folding> found = fold_objects(graph, tree, owners, kept, likeness, most))
      return std::move(*found);
  }
  return fold_objects(graph, tree, owners, kept, Likeness::Nothing, UINT64_MAX).value();
}

void add_nodes(const HeapGraph& graph, const Folding& parts, HeapGraph& sample, Sampling& sampling) {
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
  const Folding parts = finest_folding(graph, tree, owners, objects);
  work.report(kStage, 0.8);
  const std::vector<FoldedEdge>& edges = parts.edges;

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
  for (const TypeTotal& total : live_type_totals(graph, tree, work))
    sampling.retained_by_type[total.name] = total.retained;
  sample.sampling = std::move(sampling);
  return sample;
}

}  // namespace heaproot
