#include "reports/queries/sql_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>

namespace heaproot {
namespace {

struct SqlValueToJson {
  Json operator()(std::monostate /*null*/) const { return nullptr; }
  Json operator()(int64_t whole) const { return whole; }
  Json operator()(double real) const {
    return std::isfinite(real) ? Json(real) : Json(real > 0 ? "Infinity" : "-Infinity");
  }
  Json operator()(const std::string& text) const { return text; }
  Json operator()(const std::vector<uint8_t>& blob) const { return fmt::format("{:02x}", fmt::join(blob, "")); }
};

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

Json sql_record(const std::vector<std::string>& keys, const SqlRow& row) {
  Json record = Json::object();
  for (size_t column = 0; column < keys.size(); ++column)
    record[keys[column]] = std::visit(SqlValueToJson(), row[column]);
  return record;
}

Json sql_rows_json(const std::vector<SqlRow>& rows) {
  Json list = Json::array();
  for (const SqlRow& row : rows) {
    Json& cells = list.emplace_back(Json::array());
    for (const SqlValue& value : row) cells.push_back(std::visit(SqlValueToJson(), value));
  }
  return list;
}

/// Cells are spelt as in JSON, but without quotes. A column with any text in it is aligned as text.
Table sql_table(const SqlAnswer& answer) {
  Table table;
  for (const std::string& column : answer.columns) table.columns.push_back({column});
  for (const SqlRow& row : answer.rows) {
    std::vector<std::string>& cells = table.rows.emplace_back();
    for (const SqlValue& value : row) {
      const Json cell = std::visit(SqlValueToJson(), value);
      if (cell.is_string()) table.columns[cells.size()].content = Table::Content::Name;
      cells.push_back(cell.is_null() ? "" : cell.is_string() ? cell.get<std::string>() : cell.dump());
    }
  }
  return table;
}

/// Null unless the first row has text in a column named "address".
const std::string* first_address(const SqlAnswer& answer) {
  const size_t column = std::ranges::find(answer.columns, "address") - answer.columns.begin();
  if (answer.rows.empty() || column == answer.columns.size()) return nullptr;
  return std::get_if<std::string>(&answer.rows.front()[column]);
}

}  // namespace

SqlRowSink sql_row_sink(RowStream& stream) {
  const auto keys = std::make_shared<std::vector<std::string>>();
  return {[&stream, keys](const std::vector<std::string>& columns) {
            *keys = record_keys(columns);
            stream.set_columns(*keys);
          },
          [&stream, keys](const SqlRow& row) { return stream.add(sql_record(*keys, row)); }};
}

Report sql_report(const SqlAnswer& answer) {
  const std::string rows = format_count(answer.row_count, "row");
  Report report{.command = "query", .summary = fmt::format("{}{}.", answer.more_rows ? "The first " : "", rows)};
  report.add_warnings(answer.warnings);
  if (answer.more_rows)
    report.add_warnings({{"more_rows", fmt::format("there are more than {}; --top 0 gives all", rows)}});

  report.result = {{"columns", answer.columns}, {"rows", nullptr}, {"more_rows", answer.more_rows}};
  report.result["rows"] = sql_rows_json(answer.rows);
  report.records.columns = record_keys(answer.columns);
  for (const SqlRow& row : answer.rows) report.records.rows.push_back(sql_record(report.records.columns, row));
  report.blocks.push_back(answer.rows.empty() ? Block(Paragraph{report.summary}) : Block(sql_table(answer)));
  if (const std::string* address = first_address(answer))
    report.hints.push_back(
        {"See why the first is alive.", command_line({"paths", answer.input, "--address", *address})});
  return report;
}

}  // namespace heaproot
