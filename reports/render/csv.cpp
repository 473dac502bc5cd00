#include "reports/render/render.h"

namespace heaproot {
namespace {

std::string quoted(std::string text) {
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
  if (!value.is_array()) return value.is_string() ? quoted(plain(value)) : plain(value);
  std::string joined;
  for (const Json& part : value) {
    if (!joined.empty()) joined += column == "path" ? " -> " : "; ";
    joined += plain(part);
  }
  return quoted(std::move(joined));
}

}  // namespace

std::string render_csv(const Report& report) {
  const std::vector<std::string>& columns = report.records.columns;
  std::string out;
  for (const std::string& column : columns) out += column + (&column == &columns.back() ? "\n" : ",");
  for (const Json& row : report.records.rows) {
    for (const std::string& column : columns) {
      out += cell_of(column, row.value(column, Json())) + (&column == &columns.back() ? "\n" : ",");
    }
  }
  return out;
}

}  // namespace heaproot
