// A heap as tables, whose cells are read from the graph when they are asked for. It knows nothing of SQLite.
// Names and meanings are a contract: see docs/sql.md.
#pragma once

#include <variant>

#include "analysis/heaps/loaded_heap.h"

namespace heaproot::sql {

using RowId = uint32_t;
/// Text that is a view lasts as long as the `HeapRows`.
using Cell = std::variant<std::monostate, int64_t, std::string_view, std::string>;

/// The rows from `next` to `end`, or with a `list`, its elements at those positions.
struct RowRange {
  uint32_t next = 0;
  uint32_t end = 0;
  const RowId* list = nullptr;

  RowId current() const { return list != nullptr ? list[next] : next; }
};

/// What the tables of one heap share while one statement runs. For one thread.
class HeapRows {
 public:
  struct RootRow {
    NodeId object;
    uint32_t root;
  };

  HeapRows(const LoadedHeap& given, Work given_work);

  const LoadedHeap& heap;
  const HeapGraph& graph;
  const Work work;
  /// Sorted by object.
  std::vector<RootRow> roots;

  const DominatorTree& tree() { return heap.dominators(work); }
  /// O(1) for neighbouring edges, and O(log nodes) otherwise.
  NodeId holder_of(EdgeId edge);
  std::string_view field_of(EdgeId edge);

 private:
  NodeId last_holder_ = 0;
  /// By type and label.
  std::vector<std::vector<std::string>> fields_;
};

struct Column {
  std::string_view name;
  std::string_view type;
  Cell (*read)(HeapRows&, RowId);
  /// The rows in which it has a value. Null if only a scan can tell. Text is looked up as the address that it spells.
  RowRange (*find)(HeapRows&, uint64_t) = nullptr;
  /// How many that typically is, for the planner.
  uint32_t rows_found = 1;
};

struct HeapTable {
  std::string_view name;
  RowId (*row_count)(const HeapRows&);
  std::span<const Column> columns;
};

std::span<const HeapTable> heap_tables();

/// "objects(id, address, ...), types(...)".
std::string describe_tables();

}  // namespace heaproot::sql
