#include "analysis/sql/connection.h"

#include <fmt/format.h>

#include <cmath>

#include "base/typed_values.h"

namespace heaproot::sql {
namespace {

struct VirtualTable : sqlite3_vtab {
  Connection::Binding binding;
};

struct Scan : sqlite3_vtab_cursor {
  Connection::Binding binding;
  RowRange range;
};

Scan& scan_of(sqlite3_vtab_cursor* cursor) { return *static_cast<Scan*>(cursor); }

int connect_table(sqlite3* handle, void* given, int /*count*/, const char* const* /*arguments*/, sqlite3_vtab** table,
                  char** /*error*/) {
  const auto& binding = *static_cast<const Connection::Binding*>(given);
  int declared = SQLITE_OK;
  const int status = guarded([&] {
    declared = sqlite3_declare_vtab(handle, ("CREATE TABLE x" + column_definitions(*binding.table, false)).c_str());
    if (declared == SQLITE_OK) *table = new VirtualTable{{}, binding};
  });
  return status != SQLITE_OK ? status : declared;
}

int disconnect_table(sqlite3_vtab* table) {
  delete static_cast<VirtualTable*>(table);
  return SQLITE_OK;
}

/// The plan's number is the column to look up plus one, or 0 for a scan.
int choose_plan(sqlite3_vtab* table, sqlite3_index_info* plan) {
  const auto& [spec, rows] = static_cast<VirtualTable*>(table)->binding;
  std::optional<int> chosen;
  uint32_t fewest = UINT32_MAX;
  for (int index = 0; index < plan->nConstraint; ++index) {
    const auto& constraint = plan->aConstraint[index];
    if (constraint.usable == 0 || constraint.op != SQLITE_INDEX_CONSTRAINT_EQ || constraint.iColumn < 0) continue;
    const Column& column = spec->columns[constraint.iColumn];
    if (column.find == nullptr || column.rows_found >= fewest) continue;
    chosen = index;
    fewest = column.rows_found;
  }
  // A lookup is never dearer than a scan, however small the heap.
  constexpr sqlite3_int64 kLeastScan = 1000;
  plan->estimatedRows = chosen ? fewest : kLeastScan + (rows != nullptr ? spec->row_count(*rows) : 0);
  plan->estimatedCost = static_cast<double>(plan->estimatedRows);
  if (chosen) {
    plan->idxNum = plan->aConstraint[*chosen].iColumn + 1;
    plan->aConstraintUsage[*chosen] = {.argvIndex = 1, .omit = 1};
  }
  return SQLITE_OK;
}

/// Nothing if no cell can equal `value`.
std::optional<uint64_t> key_of(const Column& column, sqlite3_value* value) {
  if (column.type == "TEXT" && sqlite3_value_type(value) == SQLITE_TEXT) {
    const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
    if (text == nullptr) throw std::bad_alloc();
    const Result<Address> address = parse_address(text);
    return address ? std::optional(*address) : std::nullopt;
  }
  const int type = sqlite3_value_numeric_type(value);
  const bool is_whole =
      type == SQLITE_INTEGER || (type == SQLITE_FLOAT && std::fmod(sqlite3_value_double(value), 1) == 0);
  return is_whole ? std::optional<uint64_t>(sqlite3_value_int64(value)) : std::nullopt;
}

int start_scan(sqlite3_vtab_cursor* cursor, int plan, const char* /*name*/, int /*count*/, sqlite3_value** values) {
  Scan& scan = scan_of(cursor);
  return guarded([&] {
    if (plan == 0) {
      scan.range = {0, scan.binding.table->row_count(*scan.binding.rows)};
      return;
    }
    const Column& column = scan.binding.table->columns[plan - 1];
    const std::optional<uint64_t> key = key_of(column, values[0]);
    scan.range = key ? column.find(*scan.binding.rows, *key) : RowRange();
  });
}

int read_cell(sqlite3_vtab_cursor* cursor, sqlite3_context* result, int column) {
  const Scan& scan = scan_of(cursor);
  return guarded([&] {
    const Cell cell = scan.binding.table->columns[column].read(*scan.binding.rows, scan.range.current());
    if (const auto* whole = std::get_if<int64_t>(&cell)) {
      sqlite3_result_int64(result, *whole);
    } else if (const auto* view = std::get_if<std::string_view>(&cell)) {
      sqlite3_result_text64(result, view->data(), view->size(), SQLITE_STATIC, SQLITE_UTF8);
    } else if (const auto* made = std::get_if<std::string>(&cell)) {
      sqlite3_result_text64(result, made->data(), made->size(), SQLITE_TRANSIENT, SQLITE_UTF8);
    }
  });
}

// A module whose xCreate is its xConnect is also a table of its own name.
constexpr sqlite3_module kHeapModule = {
    .iVersion = 1,
    .xCreate = connect_table,
    .xConnect = connect_table,
    .xBestIndex = choose_plan,
    .xDisconnect = disconnect_table,
    .xDestroy = disconnect_table,
    .xOpen =
        [](sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) {
          *cursor = new (std::nothrow) Scan{{}, static_cast<VirtualTable*>(table)->binding};
          return *cursor != nullptr ? SQLITE_OK : SQLITE_NOMEM;
        },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
          delete &scan_of(cursor);
          return SQLITE_OK;
        },
    .xFilter = start_scan,
    .xNext =
        [](sqlite3_vtab_cursor* cursor) {
          ++scan_of(cursor).range.next;
          return SQLITE_OK;
        },
    .xEof = [](sqlite3_vtab_cursor* cursor) { return scan_of(cursor).range.next == scan_of(cursor).range.end ? 1 : 0; },
    .xColumn = read_cell,
    .xRowid =
        [](sqlite3_vtab_cursor* cursor, sqlite3_int64* row) {
          *row = scan_of(cursor).range.current();
          return SQLITE_OK;
        },
};

}  // namespace

Result<std::unique_ptr<Connection>> Connection::open(HeapRows* rows, const char* file, const char* vfs) {
  std::unique_ptr<Connection> connection(new Connection());
  constexpr int kFlags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
  if (sqlite3_open_v2(file, &connection->handle_, kFlags, vfs) != SQLITE_OK) return connection->failure();
  for (const HeapTable& table : heap_tables()) connection->bindings_.push_back({&table, rows});
  for (Binding& binding : connection->bindings_) {
    const std::string name = fmt::format("heap_{}", binding.table->name);
    if (sqlite3_create_module(connection->handle_, name.c_str(), &kHeapModule, &binding) != SQLITE_OK)
      return connection->failure();
  }
  return connection;
}

Status Connection::execute(const std::string& statements) const {
  if (sqlite3_exec(handle_, statements.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) return failure();
  return {};
}

tl::unexpected<Error> Connection::failure() const {
  const int code = sqlite3_errcode(handle_);
  if (code == SQLITE_NOMEM) throw std::bad_alloc();
  const std::string message = sqlite3_errmsg(handle_);
  if (code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_CANTOPEN) {
    return fail(ErrorCode::Io, "SQLite cannot write a temporary file: " + message,
                {{"Set TMPDIR to a folder with room for all the rows that are sorted, about 20 bytes each.", ""}});
  }
  return fail(code == SQLITE_TOOBIG ? ErrorCode::LimitExceeded : ErrorCode::Usage, "SQL: " + message,
              {{"The tables are " + describe_tables() + ".", ""}});
}

std::string column_definitions(const HeapTable& table, bool keyed) {
  std::vector<std::string> columns;
  for (const Column& column : table.columns)
    columns.push_back(
        fmt::format("{} {}{}", column.name, column.type, keyed && column.name == "id" ? " PRIMARY KEY" : ""));
  return fmt::format("({})", fmt::join(columns, ", "));
}

}  // namespace heaproot::sql
