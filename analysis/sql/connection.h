// An SQLite connection that sees a heap's tables as the virtual tables heap_objects, heap_types and so on.
#pragma once

#include <sqlite3.h>

#include "analysis/sql/heap_tables.h"

namespace heaproot::sql {

class Connection {
 public:
  /// `rows` must outlive it. With null, statements can be prepared but not run. `vfs` is null for the default.
  static Result<std::unique_ptr<Connection>> open(HeapRows* rows, const char* file, const char* vfs = nullptr);

  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { sqlite3_close(handle_); }

  sqlite3* handle() const { return handle_; }
  Status execute(const std::string& statements) const;
  /// For the call that has just failed. Throws std::bad_alloc if that is the cause.
  tl::unexpected<Error> failure() const;

  struct Binding {
    const HeapTable* table;
    HeapRows* rows;
  };

 private:
  Connection() = default;

  sqlite3* handle_ = nullptr;
  std::vector<Binding> bindings_;
};

/// "(id INTEGER, address TEXT, ...)". With `keyed`, a first column named id is the primary key.
std::string column_definitions(const HeapTable& table, bool keyed);

/// Runs `action` for a callback of SQLite's, through which no exception may pass. Returns its status code.
template <typename Action>
int guarded(Action action) noexcept {
  try {
    action();
    return SQLITE_OK;
  } catch (const std::bad_alloc&) {
    return SQLITE_NOMEM;
  } catch (...) {
    return SQLITE_INTERNAL;
  }
}

}  // namespace heaproot::sql
