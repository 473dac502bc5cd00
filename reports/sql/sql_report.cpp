#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "reports/sql/statement.h"

namespace heaproot {
namespace {

/// A record's keys must differ, so a second "id" becomes "id:2".
std::vector<std::string> record_keys(const std::vector<std::string>& columns) {
  std::vector<std::string> keys;
  for (const std::string& column : columns) {
    std::string key = column;
    for (int copy = 2; std::ranges::count(keys, key) > 0; ++copy) key = fmt::format("{}:{}", column, copy);
    keys.push_back(std::move(key));
  }
  return keys;
}

Json record_of(const std::vector<std::string>& keys, const Json& row) {
  Json record = Json::object();
  for (size_t column = 0; column < keys.size(); ++column) record[keys[column]] = row[column];
  return record;
}

Table table_of_rows(const std::vector<std::string>& columns, const Json& rows) {
  Table table;
  for (const std::string& column : columns) table.columns.push_back({column});
  for (const Json& row : rows) {
    std::vector<std::string>& cells = table.rows.emplace_back();
    for (const Json& cell : row) {
      if (cell.is_string()) table.columns[cells.size()].content = Table::Content::Name;
      cells.push_back(cell.is_null() ? "" : cell.is_string() ? cell.get<std::string>() : cell.dump());
    }
  }
  return table;
}

void add_next_step(const std::string& path, const std::vector<std::string>& columns, const Json& rows, Report& report) {
  const size_t column = std::ranges::find(columns, "address") - columns.begin();
  if (rows.empty() || column == columns.size() || !rows.front()[column].is_string()) return;
  report.hints.push_back({"See why the first is alive.",
                          command_line({"paths", path, "--address", rows.front()[column].get<std::string>()})});
}

}  // namespace

Result<Report> sql_report(const std::string& path, const SqlQuery& query, const QueryOptions& options) {
  const Work& work = options.input.work;
  HR_CHECK(sql::Statement::prepare(query, nullptr, work));
  HR_TRY(heap, load_heap(path, options));
  HR_TRY(statement, sql::Statement::prepare(query, heap.get(), work));

  Report report{.command = "query"};
  report.add_warnings(heap->warnings);
  if (heap->graph.sampling) {
    report.add_warnings(
        {{"sampled", path + " is a sample, in which a row may stand for many: use SUM(count), not COUNT(*)", false}});
  }
  const std::vector<std::string> columns = statement->columns();
  report.records.columns = record_keys(columns);
  if (query.stream != nullptr) query.stream->set_columns(report.records.columns);

  Json rows = Json::array();
  size_t count = 0;
  bool more = false;
  while (true) {
    HR_TRY(row, statement->next_row());
    more = !row.is_null();
    if (!more || count == options.top) break;
    ++count;
    Json record = record_of(report.records.columns, row);
    if (query.stream != nullptr) {
      HR_CHECK(query.stream->add(record));
      continue;
    }
    report.records.rows.push_back(std::move(record));
    rows.push_back(std::move(row));
  }

  report.summary = more ? fmt::format("The first {}.", format_count(count, "row")) : format_count(count, "row") + ".";
  if (more) {
    report.add_warnings(
        {{"more_rows", fmt::format("there are more than {}; --top 0 gives all", format_count(count, "row"))}});
  }
  report.blocks = {table_of_rows(columns, rows)};
  if (rows.empty()) report.blocks = {Paragraph{report.summary}};
  add_next_step(path, columns, rows, report);
  report.result = {{"columns", columns}, {"rows", nullptr}, {"more_rows", more}};
  report.result["rows"] = std::move(rows);
  return report;
}

}  // namespace heaproot
