// One read-only SQL statement over a heap's objects, types, references and roots: see docs/sql.md.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analysis/analysis_options.h"
#include "analysis/page.h"

namespace heaproot {

/// NULL, INTEGER, REAL, TEXT or BLOB.
using SqlValue = std::variant<std::monostate, int64_t, double, std::string, std::vector<uint8_t>>;
using SqlRow = std::vector<SqlValue>;

struct SqlQuery {
  std::string statement;
  bool show_values = false;
  /// Counted from when the heap is loaded.
  std::optional<std::chrono::microseconds> timeout;
  /// The statement runs from its start, and is stopped one row after the page.
  Page page;
};

/// Takes rows as they come, for an answer that need not fit in memory.
struct SqlRowSink {
  /// Called once, before any row.
  std::function<void(const std::vector<std::string>&)> on_columns;
  /// A failure ends the statement.
  std::function<Status(const SqlRow&)> on_row;
};

struct SqlAnswer {
  std::string input;
  /// As the statement names them, so two may be the same.
  std::vector<std::string> columns;
  /// Empty if they went to a sink.
  std::vector<SqlRow> rows;
  /// On the page.
  size_t row_count = 0;
  /// Whether rows follow the page. Only running the statement to its end could tell how many.
  bool more_rows = false;
  Warnings warnings;
};

/// The statement is checked before the heap is read. `sink` may be null.
Result<SqlAnswer> run_sql(const std::string& input, const SqlQuery& query, const AnalysisOptions& options,
                          const SqlRowSink* sink = nullptr);

}  // namespace heaproot
