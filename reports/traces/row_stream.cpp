#include "reports/traces/row_stream.h"

#include "reports/render/render.h"

namespace heaproot {

std::string compact_json(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Status RowStream::begin() {
  if (std::exchange(begun_, true)) return {};
  return writer_(format_ == Format::Csv ? render_csv(scratch_) : "");
}

Status RowStream::add(const Json& row) {
  HR_CHECK(begin());
  if (format_ == Format::JsonLines) return writer_(compact_json(row) + '\n');
  scratch_.records.rows = Json::array({row});
  for (Json& cell : scratch_.records.rows.front()) {
    if (cell.is_object()) cell = compact_json(cell);
  }
  const std::string text = render_csv(scratch_);
  return writer_(std::string_view(text).substr(text.find('\n') + 1));
}

}  // namespace heaproot
