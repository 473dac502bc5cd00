// Rows that are written as they come, for answers that have no end or need not fit in memory.
#pragma once

#include <functional>

#include "reports/report.h"

namespace heaproot {

class RowStream {
 public:
  enum class Format : uint8_t { Csv, JsonLines };
  /// Gets whole lines. A failure ends the work.
  using Writer = std::function<Status(std::string_view)>;

  RowStream(Format format, Writer writer) : format_(format), writer_(std::move(writer)) {}

  /// Call it before the first row. It writes nothing.
  void set_columns(std::vector<std::string> columns) { columns_ = std::move(columns); }
  Status add(const Json& row);
  /// Writes the heading if there was no row.
  Status finish() { return begin(); }

 private:
  Status begin();

  Format format_;
  bool begun_ = false;
  Writer writer_;
  std::vector<std::string> columns_;
};

/// JSON on one line. Invalid UTF-8 in strings is replaced.
std::string compact_json(const Json& json);

}  // namespace heaproot
