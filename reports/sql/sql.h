// SQL over a heap: see docs/sql.md.
#pragma once

#include <chrono>

#include "heapgraph/snapshot/snapshot.h"
#include "reports/queries/queries.h"
#include "reports/render/row_stream.h"

namespace heaproot {

struct SqlQuery {
  /// One statement that only reads.
  std::string statement;
  bool show_values = false;
  /// Counted from when the heap is loaded.
  std::optional<std::chrono::microseconds> timeout;
  /// If set, the rows go here and not into the report.
  RowStream* stream = nullptr;
};

/// The statement is checked before the heap is read, and stopped after `options.top` rows.
Result<Report> sql_report(const std::string& path, const SqlQuery& query, const QueryOptions& options);

/// The same tables with indexes. Atomic, and readable by the owner alone. Returns the file's size.
Result<Bytes> write_sqlite_file(Snapshot snapshot, const std::string& path, const Work& work);

}  // namespace heaproot
