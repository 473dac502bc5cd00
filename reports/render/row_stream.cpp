#include "reports/render/row_stream.h"

#include "reports/render/render.h"

namespace heaproot {

std::string compact_json(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Status RowStream::begin() {
  if (std::exchange(begun_, true)) return {};
  return writer_(format_ == Format::Csv ? csv_heading(columns_) : "");
}

Status RowStream::add(const Json& row) {
  HR_CHECK(begin());
  if (format_ == Format::JsonLines) return writer_(compact_json(row) + '\n');
  Json flat = row;
  for (Json& cell : flat) {
    if (cell.is_object()) cell = compact_json(cell);
  }
  return writer_(csv_line(columns_, flat));
}

}  // namespace heaproot
