#include <numeric>

#include "tests/support/graph_sketch.h"

namespace heaproot::testing {
namespace {

using Targets = std::vector<std::vector<NodeId>>;

void add_references_of(NodeId node, Shape shape, std::mt19937& random, Targets& targets) {
  const auto count = static_cast<NodeId>(targets.size());
  const auto below = [&](NodeId limit) { return static_cast<NodeId>(random() % limit); };
  const NodeId few = count / 20 + 1;
  switch (shape) {
    case Shape::InterleavedShop:
      // Customers and products come first. Each order has two lines.
      if (node < 2 * few) return targets[node < few ? 0 : 1].push_back(node);
      if (node % 3 != 0) {
        targets[node - node % 3].push_back(node);
        return targets[node].push_back(few + below(few));
      }
      return targets[targets[node].emplace_back(below(few))].push_back(node);
    case Shape::Dense: targets[node] = {below(count), below(count), below(count), below(count)}; return;
    case Shape::ScatteredChain: return targets[node - 1].push_back(node);
    case Shape::DoublyLinked: targets[node - 1].push_back(node); return targets[node].push_back(node - 1);
    case Shape::Ladder:
      targets[node - 1].push_back(node);
      return targets[node - std::min(node, 1 + below(3))].push_back(node);
    case Shape::ChainThatRefersBack:
      // Both ends of one half refer to all of the other, on which simple algorithms take quadratic time.
      if (node < count / 2) return targets[node - 1].push_back(node);
      targets[count / 2 - 1].push_back(node);
      return targets[below(std::min(count / 2, 5U))].push_back(node);
    case Shape::TreeWithParents:
      targets[targets[node].emplace_back(node - 1 - below(std::min(node, 9U)))].push_back(node);
      if (below(10) == 0) targets[below(count)].push_back(node);
  }
}

}  // namespace

HeapGraph shaped_graph(Shape shape, NodeId count, std::mt19937& random) {
  constexpr NodeId kGarbage = 3;
  Targets targets(count - kGarbage);
  for (NodeId node = 1; node < targets.size(); ++node) add_references_of(node, shape, random, targets);
  targets[0].push_back(1);
  targets.insert(targets.end(), {{count - 2}, {count - 3, 2}, {}});
  std::vector<NodeId> ids(count);
  std::iota(ids.begin(), ids.end(), 0);
  if (shape == Shape::ScatteredChain) std::ranges::shuffle(ids, random);
  Targets placed(count);
  size_t edges = 0;
  for (NodeId node = 0; node < count; ++node) {
    for (const NodeId target : targets[node]) placed[ids[node]].push_back(ids[target]);
    edges += targets[node].size();
  }

  HeapGraph graph{.roots = {{RootKind::Static, RootTier::Precise, "App.Program", "s_first", 0, true, {ids[0]}}}};
  if (shape == Shape::DoublyLinked)
    graph.roots.push_back(
        {RootKind::Static, RootTier::Precise, "App.Program", "s_last", 0, true, {count - kGarbage - 1}});
  std::vector<Link> links;
  for (const char* field : {"North", "South", "East", "West"})
    links.push_back({LinkKind::Field, field, "App.Cell", field, true});
  for (char letter = 'A'; letter <= 'H'; ++letter) {
    const std::string name = std::string("App.Cell") + letter;
    graph.types.push_back({.name = name, .source_name = name, .in_application = true, .base_size = 48, .links = links});
  }
  graph.allocate(count, static_cast<EdgeId>(edges));
  EdgeId edge = 0;
  for (NodeId node = 0; node < count; ++node) {
    graph.node_types.set(node, static_cast<TypeId>(random() % graph.types.size()));
    graph.sizes.set(node, 48);
    graph.addresses.add(node, 0x10000 + Address{48} * node, 48);
    graph.first_edge.set(node, edge);
    for (const NodeId target : placed[node]) {
      graph.labels.set(edge, edge % 4);
      graph.targets[edge++] = target;
    }
  }
  graph.first_edge.set(count, edge);
  return graph;
}

}  // namespace heaproot::testing
