#include "heapgraph/gcdump/dump_graph.h"

#include <cmath>
#include <set>

#include "heapgraph/gcdump/inferred_links.h"
#include "heapgraph/gcdump/root_markers.h"
#include "heapgraph/gcdump/type_spelling.h"
#include "heapgraph/names.h"
#include "heapgraph/origin/graph_origins.h"

namespace heaproot::gcdump {
namespace {

/// Gives each object of a sample a whole count and size. What rounding leaves goes to the next of its type, so that a
/// type's totals are its multiplier times those in the file.
class Scaler {
 public:
  struct Scaled {
    uint32_t count;
    Bytes size;
  };

  explicit Scaler(const HeapDump& dump) : dump_(dump), carried_(dump.types.size()) {}

  Scaled scale(const Node& node) {
    if (!dump_.sampled) return {1, node.size};
    const double multiplier = dump_.types[node.type].multiplier;
    Carry& carry = carried_[node.type];
    return {static_cast<uint32_t>(take(carry.count, multiplier)), take(carry.size, multiplier * node.size)};
  }

 private:
  struct Carry {
    double count = 0.5;
    double size = 0.5;
  };

  static uint64_t take(double& carry, double more) {
    double whole = 0;
    carry = std::modf(carry + more, &whole);
    return static_cast<uint64_t>(whole);
  }

  const HeapDump& dump_;
  std::vector<Carry> carried_;
};

/// Objects without an address come last.
std::vector<NodeIndex> objects_by_address(const HeapDump& dump) {
  std::vector<NodeIndex> order;
  for (NodeIndex index = 0; index < dump.node_count; ++index) {
    if (dump.node(index).is_object()) order.push_back(index);
  }
  std::ranges::stable_sort(order, {}, [&](NodeIndex index) { return dump.address_of(index) - 1; });
  return order;
}

void add_objects(const HeapDump& dump, std::span<const NodeId> node_ids, HeapGraph& graph) {
  constexpr TypeId kUnseen = UINT32_MAX;
  std::vector<TypeId> type_ids(dump.types.size(), kUnseen);
  std::map<std::pair<std::string, std::string>, TypeId> by_name;
  Scaler scaler(dump);
  for (NodeIndex index = 0; index < dump.node_count; ++index) {
    const NodeId id = node_ids[index];
    if (id == kNoNode) continue;
    const Node node = dump.node(index);
    if (type_ids[node.type] == kUnseen) {
      TypeInfo type = describe_type(dump, dump.types[node.type]);
      const auto [known, fresh] = by_name.try_emplace({type.name, type.assembly}, graph.types.size());
      if (fresh) graph.types.push_back(std::move(type));
      type_ids[node.type] = known->second;
    }
    const auto [count, size] = scaler.scale(node);
    graph.node_types.set(id, type_ids[node.type]);
    graph.sizes.set(id, size);
    if (graph.sampling) graph.sampling->counts[id] = count;
  }
}

void add_references(const HeapDump& dump, std::span<const NodeIndex> order, std::span<const NodeId> node_ids,
                    HeapGraph& graph) {
  EdgeId edge = 0;
  for (NodeId id = 0; id < order.size(); ++id) {
    graph.first_edge.set(id, edge);
    Node node = dump.node(order[id]);
    for (uint32_t left = node.child_count; left > 0; --left) {
      if (const NodeId target = node_ids[node.next_child()]; target != kNoNode) graph.targets[edge++] = target;
    }
  }
  graph.first_edge.set(order.size(), edge);
  graph.targets.shrink(edge);
  graph.labels.shrink(edge);
}

/// The process is named after its entry assembly, unless `dotnet` started it.
OriginClassifier classifier_for(const HeapDump& dump) {
  const std::string program = assembly_of(dump.process_name);
  return OriginClassifier(program == "dotnet" ? "" : program);
}

/// For the types whose assembly the file does not tell: those without a module, and the boxes of async methods.
void guess_origins(const AssemblyGuesser& guesser, HeapGraph& graph) {
  for (TypeInfo& type : graph.types) {
    const bool is_box = is_async_method(type.source_name);
    if (!is_box && !type.assembly.empty()) continue;
    AssemblyGuesser::Guess guess = guesser.guess(type.source_name);
    set_origin(type, guess.origin);
    if (is_box) type.method_assembly = std::move(guess.assembly);
  }
}

}  // namespace

std::vector<AssemblyOrigin> assemblies_of(const HeapDump& dump) {
  std::set<std::string_view> seen;
  std::vector<AssemblyClues> loaded;
  for (const NodeType& type : dump.types) {
    if (seen.insert(type.module).second) loaded.push_back({.name = assembly_of(type.module), .path = type.module});
  }
  return classifier_for(dump).classify_all(loaded);
}

HeapTotals totals_of(const HeapDump& dump) {
  std::vector<TypeTotal> rows(dump.types.size());
  TypeTotal markers{std::string(kMarkerRow)};
  Scaler scaler(dump);
  for (NodeIndex index = 0; index < dump.node_count; ++index) {
    const Node node = dump.node(index);
    if (!node.is_object()) {
      ++markers.count;
      continue;
    }
    const auto [count, size] = scaler.scale(node);
    TypeTotal& row = rows[node.type];
    if (row.name.empty()) row.name = describe_type(dump, dump.types[node.type]).name;
    row.count += count;
    row.bytes += size;
  }
  rows.push_back(std::move(markers));
  HeapTotals totals{merge_by_name(std::move(rows))};
  for (const TypeTotal& row : totals.types) {
    totals.objects += row.count;
    totals.object_bytes += row.bytes;
  }
  totals.segment_bytes = totals.object_bytes;
  return totals;
}

HeapGraph graph_of(const HeapDump& dump, const Work& work) {
  constexpr std::string_view kStage = "Building the graph";
  work.report(kStage, 0);
  const std::vector<NodeIndex> order = objects_by_address(dump);
  const auto count = static_cast<NodeId>(order.size());
  std::vector<NodeId> node_ids(dump.node_count, kNoNode);
  EdgeId most_edges = 0;
  NodeId kept = 0;
  for (NodeId id = 0; id < count; ++id) {
    node_ids[order[id]] = id;
    most_edges += dump.node(order[id]).child_count;
    if (!dump.sampled && dump.address_of(order[id]) != 0) ++kept;
  }

  HeapGraph graph;
  graph.pointer_size = dump.is_64_bit ? 8 : 4;
  graph.addresses = AddressMap(graph.pointer_size);
  graph.allocate(count, most_edges);
  if (dump.sampled || kept < count)
    graph.sampling = Sampling{.kept = kept, .counts = std::vector<uint32_t>(count), .scaled = dump.sampled};
  add_objects(dump, node_ids, graph);
  for (NodeId id = 0; id < kept; ++id) graph.addresses.add(id, dump.address_of(order[id]), graph.sizes[id]);
  work.report(kStage, 0.5);
  add_references(dump, order, node_ids, graph);
  const OriginClassifier by_name = classifier_for(dump);
  graph.assemblies = assemblies_of(dump);
  mark_origins(graph, by_name);
  const AssemblyGuesser guesser(graph, by_name);
  guess_origins(guesser, graph);
  infer_links(graph);
  graph.roots = read_roots(dump, graph, node_ids, guesser);
  work.report(kStage, 1);
  return graph;
}

}  // namespace heaproot::gcdump
