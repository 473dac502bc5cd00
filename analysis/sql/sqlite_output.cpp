#include "analysis/sql/sqlite_output.h"

#include <fmt/format.h>

#include "analysis/sql/connection.h"
#include "analysis/sql/staged_vfs.h"

namespace heaproot {
namespace {

/// With the indexes, as measured on the benchmark heap.
constexpr Bytes kFileBytesPerObject = 70;
constexpr Bytes kFileBytesPerReference = 63;

std::vector<std::string> export_statements(const Work& work) {
  std::vector<std::string> statements = {
      fmt::format("PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA cache_size = -65536; "
                  "PRAGMA threads = {}; BEGIN",
                  work.threads)};
  for (const sql::HeapTable& table : sql::heap_tables()) {
    statements.push_back(fmt::format("CREATE TABLE {0}{1}; INSERT INTO {0} SELECT * FROM heap_{0}", table.name,
                                     sql::column_definitions(table, true)));
    for (const sql::Column& column : table.columns) {
      if (column.find != nullptr && column.name != "id")
        statements.push_back(fmt::format("CREATE INDEX {0}_{1} ON {0}({1})", table.name, column.name));
    }
  }
  statements.emplace_back("PRAGMA analysis_limit = 1000; ANALYZE; COMMIT");
  return statements;
}

}  // namespace

Result<Bytes> write_sqlite_file(Snapshot snapshot, const std::string& path, const Work& work) {
  const LoadedHeap heap(std::move(snapshot.graph), std::move(snapshot.warnings));
  sql::HeapRows rows(heap, work);
  HR_TRY(file, StagedFile::create(path, kOwnerOnly));
  sql::StagedVfs vfs(*file);
  const auto fill = [&]() -> Status {
    HR_TRY(connection, sql::Connection::open(&rows, "heap", vfs.zName));
    const std::vector<std::string> statements = export_statements(work);
    for (size_t done = 0; done < statements.size(); ++done) {
      work.report("Writing the database", static_cast<double>(done) / static_cast<double>(statements.size()));
      HR_CHECK(connection->execute(statements[done]));
    }
    return {};
  };
  if (const Status written = fill().and_then([&] { return file->commit(); }); !written) {
    const Bytes expected =
        kFileBytesPerObject * heap.graph.node_count() + kFileBytesPerReference * heap.graph.targets.size();
    return tl::unexpected(with_room_needed(vfs.write_error.value_or(written.error()), expected));
  }
  return file->content().size();
}

}  // namespace heaproot
