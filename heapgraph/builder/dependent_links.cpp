#include "heapgraph/builder/dependent_links.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "heapgraph/builder/type_table.h"
#include "heapgraph/framework/catalogue.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

NodeId follow_field(const HeapGraph& graph, NodeId node, std::string_view path) {
  if (node == kNoNode) return kNoNode;
  for (EdgeId edge = graph.first_edge[node]; edge < graph.first_edge[node + 1]; ++edge) {
    const Link& link = graph.link_of(node, edge);
    if (link.kind == LinkKind::Field && link.path == path) return graph.targets[edge];
  }
  return kNoNode;
}

/// Each ConditionalWeakTable, with the field that holds it.
std::map<NodeId, Link> find_tables(const HeapGraph& graph) {
  std::vector<bool> is_table_type(graph.types.size());
  for (size_t type = 0; type < graph.types.size(); ++type) {
    is_table_type[type] = without_arguments(graph.types[type].name) == well_known::kWeakTable;
  }
  std::map<NodeId, Link> tables;
  Bitset is_table(graph.node_count());
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    if (!is_table_type[graph.node_types[node]]) continue;
    tables[node] = {LinkKind::Dependent};
    is_table.set(node);
  }
  const auto name_table = [&](NodeId table, const std::string& type, const std::string& field,
                              const std::string& assembly) {
    Link& link = tables[table];
    if (link.field.empty())
      link = {.kind = LinkKind::Dependent, .declaring_type = type, .field = field, .assembly = assembly};
  };
  for (const Root& root : graph.roots) {
    for (const NodeId target : root.targets) {
      if (is_table.test(target) && !root.declaring_type.empty())
        name_table(target, root.declaring_type, root.name, root.assembly);
    }
  }
  for (EdgeId edge = 0; edge < graph.targets.size(); ++edge) {
    if (graph.targets[edge] == kNoNode || !is_table.test(graph.targets[edge])) continue;
    const NodeId holder = graph.holder_of(edge);
    const Link& link = graph.link_of(holder, edge);
    const bool from_own_parts = link.declaring_type.starts_with(well_known::kWeakTable);
    if (!from_own_parts) name_table(graph.targets[edge], link.declaring_type, link.field, link.assembly);
  }
  return tables;
}

/// The handles in a table's array of entries.
std::vector<Address> handles_of(ManagedHeap& heap, const HeapGraph& graph, NodeId table) {
  std::vector<Address> handles;
  const NodeId entries =
      follow_field(graph, follow_field(graph, table, well_known::kWeakTableContainer), well_known::kWeakTableEntries);
  if (entries == kNoNode) return handles;
  const Address array = graph.address_of(entries);
  const auto type =
      heap.types().outline(align_down(heap.memory.pointer(array).value_or(0), heap.layout().pointer_size));
  if (!type || !type->is_array) return handles;
  const InstanceField* field = heap.fields().find(type->element, well_known::kWeakTableEntryHandle);
  if (field == nullptr) return handles;
  const Bytes size = graph.sizes[entries] - type->base_size;
  for (Bytes offset = 0; offset < size; offset += type->component_size) {
    handles.push_back(
        heap.memory.pointer(array + heap.layout().object.array_elements + offset, field->offset).value_or(0));
  }
  return handles;
}

}  // namespace

std::vector<DependentEdge> dependent_edges(const std::vector<Handle>& handles, const ObjectIndex& index) {
  std::vector<DependentEdge> edges;
  ObjectIndex::Reader nodes(index);
  for (const Handle& handle : handles) {
    if (handle.dependent == 0) continue;
    const DependentEdge edge{nodes.at(handle.target), handle.dependent, handle.slot};
    if (edge.key != kNoNode) edges.push_back(edge);
  }
  std::ranges::stable_sort(edges, {}, &DependentEdge::key);
  return edges;
}

void label_dependent_edges(ManagedHeap& heap, const std::vector<DependentEdge>& dependents, HeapGraph& graph) {
  if (dependents.empty()) return;
  for (const DependentEdge& edge : dependents) {
    graph.labels.set(edge.edge, add_link(graph.types[graph.node_types[edge.key]], {LinkKind::Dependent}));
  }
  const std::map<NodeId, Link> tables = find_tables(graph);
  std::unordered_map<Address, const Link*> link_of_handle;
  for (const auto& [table, link] : tables) {
    for (const Address handle : handles_of(heap, graph, table)) link_of_handle.emplace(handle, &link);
  }
  for (const DependentEdge& edge : dependents) {
    const auto link = link_of_handle.find(edge.handle);
    if (link != link_of_handle.end())
      graph.labels.set(edge.edge, add_link(graph.types[graph.node_types[edge.key]], *link->second));
  }
}

}  // namespace heaproot
