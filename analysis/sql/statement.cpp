#include "analysis/sql/statement.h"

#include <fmt/format.h>

#include "base/text.h"

namespace heaproot::sql {
namespace {

/// So that a statement cannot build a string that fills the memory.
constexpr int kLongestCell = 16'000'000;
/// Often enough to stop on time, and seldom enough to cost nothing.
constexpr int kStepsBetweenClockReadings = 1000;

SqlValue column_value(sqlite3_stmt* statement, int column) {
  const int type = sqlite3_column_type(statement, column);
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_INTEGER) return int64_t{sqlite3_column_int64(statement, column)};
  if (type == SQLITE_FLOAT) return sqlite3_column_double(statement, column);
  const auto* start = static_cast<const uint8_t*>(sqlite3_column_blob(statement, column));
  const ByteView bytes(start, start != nullptr ? sqlite3_column_bytes(statement, column) : 0);
  if (type == SQLITE_BLOB) return std::vector<uint8_t>(bytes.begin(), bytes.end());
  return std::string(bytes.begin(), bytes.end());
}

}  // namespace

Result<std::unique_ptr<Statement>> Statement::prepare(const SqlQuery& query, const LoadedHeap* heap, const Work& work) {
  std::unique_ptr<Statement> self(new Statement());
  if (heap != nullptr) self->rows_.emplace(*heap, work);
  const AddressSpace* memory = heap != nullptr ? heap->memory() : nullptr;
  if (memory != nullptr)
    self->values_.emplace(
        ValueSource{heap->graph, ObjectValues(heap->graph, *memory), FieldFunction(*heap, query.statement)});
  HR_TRY(connection, Connection::open(self->rows_ ? &*self->rows_ : nullptr, ":memory:"));
  self->connection_ = std::move(connection);
  for (const HeapTable& table : heap_tables())
    HR_CHECK(self->connection_->execute(fmt::format("CREATE VIRTUAL TABLE {0} USING heap_{0}", table.name)));
  HR_CHECK(add_value_functions(*self->connection_, self->values_ ? &*self->values_ : nullptr));
  HR_CHECK(self->compile(query.statement));

  if (self->uses_values_ && !query.show_values)
    return fail(ErrorCode::Usage,
                "contents() and field() show values, which may be secrets, so they need --show-values");
  if (self->uses_values_ && heap != nullptr && memory == nullptr)
    return fail(ErrorCode::Usage, heap->path + " holds no values; they need the dump or the running process");
  if (query.timeout) self->deadline_ = std::chrono::steady_clock::now() + *query.timeout;
  self->work_ = work;
  const auto must_stop = [](void* pointer) {
    const Statement& statement = *static_cast<Statement*>(pointer);
    const bool is_late = statement.deadline_ && std::chrono::steady_clock::now() > statement.deadline_;
    return is_late || statement.work_.is_cancelled() ? 1 : 0;
  };
  sqlite3_progress_handler(self->connection_->handle(), kStepsBetweenClockReadings, must_stop, self.get());
  return self;
}

int Statement::authorize(int action, const char* first, const char* second) {
  const std::string subject = ascii_lowercase(first != nullptr ? first : "");
  const std::string detail = ascii_lowercase(second != nullptr ? second : "");
  bool allowed = action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE ||
                 (action == SQLITE_PRAGMA && subject == "table_info") ||
                 // SQLite asks this when it first uses a table-valued function, and writes nothing.
                 (action == SQLITE_UPDATE && subject == "sqlite_master");
  if (action == SQLITE_FUNCTION) {
    uses_values_ = uses_values_ || is_value_function(detail);
    // Some builds of SQLite have these, which run native code of the caller's choice.
    allowed = detail != "load_extension" && detail != "fts3_tokenizer";
  }
  refused_ = refused_ || !allowed;
  return allowed ? SQLITE_OK : SQLITE_DENY;
}

Status Statement::compile(const std::string& text) {
  sqlite3* connection = connection_->handle();
  sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, kLongestCell);
  sqlite3_limit(connection, SQLITE_LIMIT_ATTACHED, 0);
  // Otherwise a misspelt "column" is a string, and matches nothing.
  sqlite3_db_config(connection, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  const auto ask = [](void* self, int action, const char* first, const char* second, const char*, const char*) {
    int answer = SQLITE_DENY;
    guarded([&] { answer = static_cast<Statement*>(self)->authorize(action, first, second); });
    return answer;
  };
  sqlite3_set_authorizer(connection, ask, this);

  const char* rest = nullptr;
  const bool compiled = sqlite3_prepare_v2(connection, text.c_str(), -1, &handle_, &rest) == SQLITE_OK;
  if (refused_ || (handle_ != nullptr && sqlite3_stmt_readonly(handle_) == 0)) {
    return fail(ErrorCode::Usage, "the statement may only read the heap's tables",
                {{"For a database of your own, write one.", "heaproot convert INPUT -o heap.sqlite"}});
  }
  if (!compiled) return connection_->failure();
  if (handle_ == nullptr) return fail(ErrorCode::Usage, "the SQL is empty; the tables are " + describe_tables());
  sqlite3_stmt* another = nullptr;
  const bool only_comments =
      sqlite3_prepare_v2(connection, rest, -1, &another, nullptr) == SQLITE_OK && another == nullptr;
  sqlite3_finalize(another);
  if (!only_comments) return fail(ErrorCode::Usage, "give one SQL statement at a time");
  if (sqlite3_bind_parameter_count(handle_) > 0)
    return fail(ErrorCode::Usage, "the statement has a parameter; write its value in its place");
  return {};
}

std::vector<std::string> Statement::columns() const {
  std::vector<std::string> names;
  for (int column = 0; column < sqlite3_column_count(handle_); ++column) {
    const char* name = sqlite3_column_name(handle_, column);
    if (name == nullptr) throw std::bad_alloc();
    names.emplace_back(name);
  }
  return names;
}

Result<bool> Statement::step() {
  const int status = sqlite3_step(handle_);
  if (status == SQLITE_DONE) return false;
  if (status == SQLITE_INTERRUPT) {
    return fail(ErrorCode::LimitExceeded, "the statement ran for longer than its --timeout",
                {{"Raise it, or join on id, address, type_id, dominator, from_id, to_id or object_id: other joins "
                  "scan a table for each row.",
                  ""}});
  }
  if (status != SQLITE_ROW) return connection_->failure();
  return true;
}

SqlRow Statement::row() const {
  SqlRow values(sqlite3_column_count(handle_));
  for (int column = 0; column < std::ssize(values); ++column) values[column] = column_value(handle_, column);
  return values;
}

}  // namespace heaproot::sql
