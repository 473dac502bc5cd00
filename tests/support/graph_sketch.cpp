#include "tests/support/graph_sketch.h"

#include <algorithm>
#include <array>

namespace heaproot::testing {

namespace {

bool is_sketched_application(const std::string& name) { return !is_framework_name(name) && !name.starts_with("Lib."); }

}  // namespace

NodeId GraphSketch::add(const std::string& type, Bytes size) {
  objects_.push_back({type, size, {}});
  return static_cast<NodeId>(objects_.size() - 1);
}

void GraphSketch::refer(NodeId from, const std::string& field, NodeId to) {
  objects_[from].references.emplace_back(field, to);
}

NodeId GraphSketch::add_under(NodeId from, const std::string& field, const std::string& type, Bytes size) {
  const NodeId node = add(type, size);
  refer(from, field, node);
  return node;
}

void GraphSketch::add_static(const std::string& name, NodeId target) {
  const size_t dot = name.rfind('.');
  roots_.push_back({RootKind::Static,
                    RootTier::Precise,
                    name.substr(0, dot),
                    name.substr(dot + 1),
                    0,
                    is_sketched_application(name),
                    {target}});
}

void GraphSketch::add_root(RootKind kind, RootTier tier, const std::string& name, std::vector<NodeId> targets) {
  roots_.push_back({kind, tier, "", name, 0, false, std::move(targets)});
}

NodeId GraphSketch::add_list(const std::vector<NodeId>& items) {
  const NodeId list = add("System.Collections.Generic.List<System.Object>", 32);
  const NodeId array = add_under(list, "_items", "System.Object[]", 24 + 8 * items.size());
  for (const NodeId item : items) refer(array, "", item);
  counts_.push_back({list, static_cast<uint32_t>(items.size())});
  return list;
}

std::vector<NodeId> GraphSketch::add_items(const std::string& type, size_t count, Bytes payload) {
  std::vector<NodeId> items;
  while (items.size() < count) add_under(items.emplace_back(add(type)), "_buffer", "System.Byte[]", payload);
  return items;
}

HeapGraph GraphSketch::build() const {
  HeapGraph graph{.roots = roots_, .entry_counts = counts_};
  size_t edges = 0;
  for (const Object& object : objects_) edges += object.references.size();
  graph.allocate(static_cast<NodeId>(objects_.size()), static_cast<EdgeId>(edges));
  std::ranges::stable_sort(graph.roots, {}, &Root::tier);
  std::map<std::string, TypeId> type_ids;
  EdgeId edge = 0;
  Address address = 0x10000;
  for (NodeId node = 0; node < objects_.size(); ++node) {
    const Object& object = objects_[node];
    const bool own = is_sketched_application(object.type);
    const auto [id, fresh] = type_ids.try_emplace(object.type, graph.types.size());
    if (fresh)
      graph.types.push_back({.name = object.type,
                             .source_name = object.type,
                             .in_application = own,
                             .is_array = object.type.ends_with(']'),
                             .base_size = 24,
                             .element_size = object.type.ends_with(']') ? 8U : 0});
    graph.node_types.set(node, id->second);
    graph.sizes.set(node, object.size);
    graph.addresses.add(node, address, object.size);
    address += align_up(object.size, 8);
    graph.first_edge.set(node, edge);
    std::vector<Link>& links = graph.types[id->second].links;
    for (const auto& [field, target] : object.references) {
      const Link link =
          field.empty()
              ? Link{LinkKind::Element}
              : Link{LinkKind::Field,          field, object.type, field, own, object.type.starts_with("Lib."),
                     readonly_.contains(field)};
      graph.labels.set(edge, static_cast<Label>(std::ranges::find(links, link) - links.begin()));
      if (graph.labels[edge] == links.size()) links.push_back(link);
      graph.targets[edge++] = target;
    }
  }
  graph.first_edge.set(objects_.size(), edge);
  return graph;
}

OwnershipTree assign_graphs(size_t count, const std::function<Result<HeapGraph>(size_t)>& build, const Work& work) {
  const auto load = [&](size_t position) { return std::make_shared<const HeapGraph>(build(position).value()); };
  return assign_owners(count, load, work).value().tree;
}

HeapGraph random_graph(std::mt19937& random, NodeId most_nodes) {
  const auto below = [&](size_t limit) { return static_cast<NodeId>(random() % limit); };
  const std::array<std::string, 6> types = {"App.A",           "App.B",      "App.C",
                                            "System.Object[]", "System.Uri", "System.Collections.Generic.List<App.A>"};
  GraphSketch sketch;
  std::vector<bool> is_array;
  const NodeId count = 1 + below(most_nodes);
  while (is_array.size() < count) {
    const std::string& type = types[below(types.size())];
    sketch.add(type, 24 + below(500));
    is_array.push_back(type.ends_with(']'));
  }
  const auto refer = [&](NodeId from, NodeId to) {
    sketch.refer(from, is_array[from] ? "" : "f" + std::to_string(below(3)), to);
  };
  // A tree, deep or bushy, and then none to many more edges.
  const NodeId reach = 1 + below(below(2) == 0 ? 3 : count);
  for (NodeId node = 1; node < count; ++node) {
    if (below(20) != 0) refer(node - 1 - below(std::min(reach, node)), node);
  }
  for (NodeId left = below(1 + (size_t{count} * 3 >> below(6))); left > 0; --left) {
    const NodeId from = below(count);
    refer(from, below(count));
  }
  sketch.add_static("App.Program.s_first", 0);
  if (below(2) == 0) sketch.add_static("App.Program.s_second", below(count));
  if (below(2) == 0)
    sketch.add_root(RootKind::Handle, RootTier::Precise, "strong handle", {below(count), below(count)});
  if (below(2) == 0) sketch.add_root(RootKind::Finalizer, RootTier::Runtime, "finalization queue", {below(count)});
  for (NodeId left = below(3); left > 0; --left)
    sketch.add_root(RootKind::Stack, RootTier::Conservative, "stack", {below(count), below(count)});
  return sketch.build();
}

}  // namespace heaproot::testing
