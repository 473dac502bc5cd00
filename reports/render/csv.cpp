#include "reports/render/render.h"

namespace heaproot {
namespace {

std::string csv_text(std::string text) {
  // A spreadsheet would run such a cell as a formula.
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string cell = "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + "\"";
}

std::string plain(const Json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); }

std::string cell_of(const std::string& column, const Json& value) {
  if (value.is_null()) return "";
  if (!value.is_array()) return value.is_string() ? csv_text(plain(value)) : plain(value);
  std::string joined;
  for (const Json& part : value) {
    if (!joined.empty()) joined += column == "path" ? " -> " : "; ";
    joined += plain(part);
  }
  return csv_text(std::move(joined));
}

}  // namespace

std::string csv_heading(const std::vector<std::string>& columns) {
  std::string out;
  for (const std::string& column : columns) out += csv_text(column) + (&column == &columns.back() ? "\n" : ",");
  return out;
}

std::string csv_line(const std::vector<std::string>& columns, const Json& record) {
  std::string out;
  for (const std::string& column : columns)
    out += cell_of(column, record.value(column, Json())) + (&column == &columns.back() ? "\n" : ",");
  // A row of one empty cell needs quotes, because CSV readers skip an empty line.
  return out == "\n" ? "\"\"\n" : out;
}

std::string render_csv(const Report& report) {
  std::string out = csv_heading(report.records.columns);
  for (const Json& record : report.records.rows) out += csv_line(report.records.columns, record);
  return out;
}

}  // namespace heaproot
