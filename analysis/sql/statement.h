// A user's statement, which can read the heap's tables and nothing else.
#pragma once

#include "analysis/sql/sql_query.h"
#include "analysis/sql/value_functions.h"

namespace heaproot::sql {

class Statement {
 public:
  /// With a null `heap` it is only checked, and cannot be run.
  static Result<std::unique_ptr<Statement>> prepare(const SqlQuery& query, const LoadedHeap* heap, const Work& work);

  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;
  ~Statement() { sqlite3_finalize(handle_); }

  std::vector<std::string> columns() const;
  /// Moves to the next row, and says whether there is one.
  Result<bool> step();
  SqlRow row() const;
  /// After the last step. Fails for a name that field() found in none of the objects.
  Status check_field_names() const { return values_ ? values_->fields.check() : Status(); }

 private:
  Statement() = default;
  int authorize(int action, const char* first, const char* second);
  Status compile(const std::string& text);

  std::optional<HeapRows> rows_;
  std::optional<ValueSource> values_;
  std::unique_ptr<Connection> connection_;
  sqlite3_stmt* handle_ = nullptr;
  bool uses_values_ = false;
  bool refused_ = false;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  Work work_;
};

}  // namespace heaproot::sql
