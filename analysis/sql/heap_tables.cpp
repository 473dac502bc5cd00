#include "analysis/sql/heap_tables.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "heapgraph/diff/memory_growth.h"
#include "heapgraph/names.h"
#include "heapgraph/origin/evidence.h"
#include "heapgraph/step_labels.h"

namespace heaproot::sql {
namespace {

constexpr std::string_view kInteger = "INTEGER";
constexpr std::string_view kText = "TEXT";

Cell number(uint64_t value) { return static_cast<int64_t>(value); }
Cell flag(bool value) { return int64_t{value ? 1 : 0}; }
Cell text(std::string_view value) { return value; }
Cell row_id(HeapRows& /*rows*/, RowId row) { return number(row); }

RowRange one_row(uint64_t row, uint64_t count) {
  return row < count ? RowRange{static_cast<RowId>(row), static_cast<RowId>(row + 1)} : RowRange();
}

template <LoadedHeap::Index Which>
RowRange find_in(HeapRows& rows, uint64_t key) {
  const GroupIndex& index = rows.heap.index(Which, rows.work);
  if (key >= index.group_count()) return {};
  return {0, static_cast<uint32_t>(index[key].size()), index[key].data()};
}

RowRange find_address(HeapRows& rows, Address address) {
  const NodeId node = rows.graph.node_at(address);
  return node != kNoNode && rows.graph.address_of(node) == address ? RowRange{node, node + 1} : RowRange();
}

RowRange find_references(HeapRows& rows, uint64_t node) {
  if (node >= rows.graph.node_count()) return {};
  return {rows.graph.first_edge[node], rows.graph.first_edge[node + 1]};
}

RowRange find_roots(HeapRows& rows, uint64_t node) {
  const auto found = std::ranges::equal_range(rows.roots, node, {}, [](auto row) { return uint64_t{row.object}; });
  return {static_cast<RowId>(found.begin() - rows.roots.begin()), static_cast<RowId>(found.end() - rows.roots.begin())};
}

Cell length_of(HeapRows& rows, NodeId node) {
  const TypeInfo& type = rows.graph.type_of(node);
  if (type.element_size == 0 || rows.graph.is_folded(node) || rows.graph.sizes[node] < type.base_size) return {};
  return number((rows.graph.sizes[node] - type.base_size) / type.element_size);
}

std::string_view link_kind_name(LinkKind kind) {
  switch (kind) {
    case LinkKind::Field: return "field";
    case LinkKind::Element: return "element";
    case LinkKind::Static: return "static";
    case LinkKind::Dependent: return "dependent";
    case LinkKind::LoaderAllocator: break;
  }
  return "loader_allocator";
}

const Root& root_in(const HeapRows& rows, RowId row) { return rows.graph.roots[rows.roots[row].root]; }

constexpr std::array kObjectColumns = {
    Column{"id", kInteger, row_id, [](HeapRows& rows, uint64_t id) { return one_row(id, rows.graph.node_count()); }},
    Column{"address", kText,
           [](HeapRows& rows, RowId node) {
             return rows.graph.is_folded(node) ? Cell() : Cell(format_address(rows.graph.address_of(node)));
           },
           find_address},
    Column{"type_id", kInteger, [](HeapRows& rows, RowId node) { return number(rows.graph.node_types[node]); },
           find_in<LoadedHeap::Index::ObjectsByType>, 200},
    Column{"size", kInteger, [](HeapRows& rows, RowId node) { return number(rows.graph.sizes[node]); }},
    Column{"retained", kInteger,
           [](HeapRows& rows, RowId node) {
             return rows.tree().is_live(node) ? number(rows.tree().retained_size(node)) : Cell();
           }},
    Column{"dominator", kInteger,
           [](HeapRows& rows, RowId node) {
             const NodeId parent = rows.tree().parent(node);
             return rows.tree().is_object(parent) ? number(parent) : Cell();
           },
           find_in<LoadedHeap::Index::ObjectsByDominator>, 4},
    Column{"live", kInteger, [](HeapRows& rows, RowId node) { return flag(rows.tree().is_live(node)); }},
    Column{"length", kInteger, length_of},
    Column{"entries", kInteger,
           [](HeapRows& rows, RowId node) {
             const std::optional<uint32_t> entries = rows.graph.entry_count(node);
             return entries ? number(*entries) : Cell();
           }},
    Column{"count", kInteger, [](HeapRows& rows, RowId node) { return number(rows.graph.count_of(node)); }},
};

constexpr std::array kTypeColumns = {
    Column{"id", kInteger, row_id, [](HeapRows& rows, uint64_t id) { return one_row(id, rows.graph.types.size()); }},
    Column{"name", kText, [](HeapRows& rows, RowId type) { return text(rows.graph.types[type].name); }},
    Column{"source_name", kText, [](HeapRows& rows, RowId type) { return text(rows.graph.types[type].source_name); }},
    Column{"assembly", kText, [](HeapRows& rows, RowId type) { return text(rows.graph.types[type].assembly); }},
    Column{"base_type", kText,
           [](HeapRows& rows, RowId type) {
             const std::vector<std::string>& bases = rows.graph.types[type].base_types;
             return bases.empty() ? Cell() : text(bases.front());
           }},
    Column{"in_application", kInteger,
           [](HeapRows& rows, RowId type) { return flag(rows.graph.types[type].in_application); }},
    Column{"origin", kText,
           [](HeapRows& rows, RowId type) { return text(origin_name(origin_of(rows.graph.types[type]))); }},
};

constexpr std::array kReferenceColumns = {
    Column{"from_id", kInteger, [](HeapRows& rows, RowId edge) { return number(rows.holder_of(edge)); },
           find_references, 3},
    Column{"to_id", kInteger, [](HeapRows& rows, RowId edge) { return number(rows.graph.targets[edge]); },
           find_in<LoadedHeap::Index::EdgesByTarget>, 4},
    Column{"field", kText, [](HeapRows& rows, RowId edge) { return text(rows.field_of(edge)); }},
    Column{"kind", kText,
           [](HeapRows& rows, RowId edge) {
             return text(link_kind_name(rows.graph.link_of(rows.holder_of(edge), edge).kind));
           }},
    Column{"count", kInteger, [](HeapRows& rows, RowId edge) { return number(rows.graph.weight_of(edge)); }},
};

constexpr std::array kRootColumns = {
    Column{"object_id", kInteger, [](HeapRows& rows, RowId row) { return number(rows.roots[row].object); }, find_roots,
           2},
    Column{"kind", kText, [](HeapRows& rows, RowId row) { return text(root_kind_name(root_in(rows, row).kind)); }},
    Column{"name", kText, [](HeapRows& rows, RowId row) { return Cell(root_label(root_in(rows, row))); }},
    Column{"conservative", kInteger,
           [](HeapRows& rows, RowId row) { return flag(root_in(rows, row).tier == RootTier::Conservative); }},
};

constexpr std::array kWarningColumns = {
    Column{"code", kText, [](HeapRows& rows, RowId row) { return text(rows.heap.warnings[row].code); }},
    Column{"message", kText, [](HeapRows& rows, RowId row) { return text(rows.heap.warnings[row].message); }},
    Column{"partial", kInteger, [](HeapRows& rows, RowId row) { return flag(rows.heap.warnings[row].partial); }},
};

std::span<const NodeId> retainers_of_native(const HeapRows& rows) {
  if (rows.graph.native.empty()) return {};
  const std::span<const NodeId> nodes = rows.heap.dominators(rows.work).retained_native().nodes();
  return {nodes.begin(), std::ranges::lower_bound(nodes, rows.graph.node_count())};
}

RowRange find_native(HeapRows& rows, uint64_t node) {
  const std::span<const NodeId> nodes = retainers_of_native(rows);
  const auto found = std::ranges::equal_range(nodes, node, {}, [](NodeId one) { return uint64_t{one}; });
  return {static_cast<RowId>(found.begin() - nodes.begin()), static_cast<RowId>(found.end() - nodes.begin())};
}

constexpr std::array kNativeColumns = {
    Column{"object_id", kInteger, [](HeapRows& rows, RowId row) { return number(retainers_of_native(rows)[row]); },
           find_native},
    Column{
        "bytes", kInteger,
        [](HeapRows& rows, RowId row) { return number(rows.graph.native_of(retainers_of_native(rows)[row]).bytes); }},
    Column{
        "blocks", kInteger,
        [](HeapRows& rows, RowId row) { return number(rows.graph.native_of(retainers_of_native(rows)[row]).blocks); }},
    Column{"retained", kInteger,
           [](HeapRows& rows, RowId row) {
             return number(rows.tree().retained_native()[retainers_of_native(rows)[row]]);
           }},
};

constexpr std::array kMemoryColumns = {
    Column{"part", kText, [](HeapRows& /*rows*/, RowId row) { return text(part_name(static_cast<MemoryPart>(row))); }},
    Column{
        "bytes", kInteger,
        [](HeapRows& rows, RowId row) { return rows.graph.memory ? number(rows.graph.memory->parts[row]) : Cell(); }},
};

constexpr std::array kTables = {
    HeapTable{"objects", [](const HeapRows& rows) { return rows.graph.node_count(); }, kObjectColumns},
    HeapTable{"types", [](const HeapRows& rows) { return static_cast<RowId>(rows.graph.types.size()); }, kTypeColumns},
    HeapTable{"refs", [](const HeapRows& rows) { return static_cast<RowId>(rows.graph.targets.size()); },
              kReferenceColumns},
    HeapTable{"roots", [](const HeapRows& rows) { return static_cast<RowId>(rows.roots.size()); }, kRootColumns},
    HeapTable{"warnings", [](const HeapRows& rows) { return static_cast<RowId>(rows.heap.warnings.size()); },
              kWarningColumns},
    HeapTable{"native", [](const HeapRows& rows) { return static_cast<RowId>(retainers_of_native(rows).size()); },
              kNativeColumns},
    HeapTable{"memory",
              [](const HeapRows& rows) { return static_cast<RowId>(rows.graph.memory ? kMemoryPartCount : 0); },
              kMemoryColumns},
};

}  // namespace

HeapRows::HeapRows(const LoadedHeap& given, Work given_work)
    : heap(given), graph(given.graph), work(std::move(given_work)), fields_(graph.types.size()) {
  for (uint32_t root = 0; root < graph.roots.size(); ++root) {
    for (const NodeId target : graph.roots[root].targets) roots.push_back({target, root});
  }
  std::ranges::stable_sort(roots, {}, &RootRow::object);
}

NodeId HeapRows::holder_of(EdgeId edge) {
  constexpr NodeId kNear = 8;
  const NodeId end = last_holder_ + std::min(kNear, graph.node_count() - last_holder_);
  if (edge < graph.first_edge[last_holder_] || edge >= graph.first_edge[end])
    return last_holder_ = graph.holder_of(edge);
  while (graph.first_edge[last_holder_ + 1] <= edge) ++last_holder_;
  return last_holder_;
}

std::string_view HeapRows::field_of(EdgeId edge) {
  const TypeId type = graph.node_types[holder_of(edge)];
  std::vector<std::string>& fields = fields_[type];
  if (fields.empty()) {
    for (const Link& link : graph.types[type].links)
      fields.push_back(link.kind == LinkKind::Field && !link.path.empty() ? source_field_name(link.path)
                                                                          : link_label(link));
  }
  return fields[graph.labels[edge]];
}

std::span<const HeapTable> heap_tables() { return kTables; }

std::string describe_tables() {
  std::vector<std::string> tables;
  for (const HeapTable& table : kTables) {
    std::vector<std::string_view> columns;
    for (const Column& column : table.columns) columns.push_back(column.name);
    tables.push_back(fmt::format("{}({})", table.name, fmt::join(columns, ", ")));
  }
  return fmt::to_string(fmt::join(tables, ", "));
}

}  // namespace heaproot::sql
