#include "reports/queries/types_view.h"

#include <fmt/core.h>

#include <algorithm>

#include "reports/jumps.h"

namespace heaproot {
namespace {

Table types_table(const TypeCounts& counts) {
  Table table{{{"Count"}, {"Bytes"}, {"Retained"}, {"Type", Table::Content::Name}}};
  const size_t name_column = 3 + (counts.native_to_show ? 1 : 0) - (counts.query.all ? 1 : 0);
  for (const TypeTotal& type : counts.types) {
    table.rows.push_back({format_count(type.count), format_bytes(type.bytes), format_bytes(type.retained), type.name});
    table.link(name_column, [&] { return type_jumps(type.name); });
  }
  if (const TypeCounts::Sum& rest = counts.omitted; rest.objects > 0) {
    table.add_sum({format_count(rest.objects), format_bytes(rest.bytes), "",
                   fmt::format("[{}]", format_count(rest.types, "other type"))});
  }
  constexpr ptrdiff_t kRetainedColumn = 2;
  if (counts.native_to_show) {
    table.columns.insert(table.columns.begin() + kRetainedColumn + 1, {"Native"});
    for (size_t row = 0; row < table.rows.size(); ++row) {
      const Bytes native = row < counts.types.size() ? counts.types[row].retained_native : 0;
      table.rows[row].insert(table.rows[row].begin() + kRetainedColumn + 1, native == 0 ? "" : format_bytes(native));
    }
  }
  if (counts.query.all) {
    table.columns.erase(table.columns.begin() + kRetainedColumn);
    for (auto& row : table.rows) row.erase(row.begin() + kRetainedColumn);
  }
  return table;
}

Records types_records(const TypeCounts& counts) {
  Records records{{"name", "count", "bytes"}};
  if (!counts.query.all) records.columns.emplace_back("retained");
  for (const TypeTotal& type : counts.types) {
    records.rows.push_back({{"name", type.name}, {"count", type.count}, {"bytes", type.bytes}});
    if (!counts.query.all) records.rows.back()["retained"] = type.retained;
    if (counts.knows_native) records.rows.back()["retained_native"] = type.retained_native;
  }
  return records;
}

}  // namespace

Report types_report(const TypeCounts& counts) {
  const bool with_garbage = counts.query.all;
  const TypeCounts::Sum& sum = counts.matching;
  const TypeCounts::Sum& rest = counts.omitted;
  Report report{.command = "types", .records = types_records(counts)};
  report.add_warnings(counts.warnings);
  report.summary =
      fmt::format("{} in {} of {}{}.", format_bytes(sum.bytes),
                  format_count(sum.objects, with_garbage || counts.unknown_bytes > 0 ? "object" : "live object"),
                  format_count(sum.types, "type"), with_garbage ? ", garbage included" : "");
  report.result = {{"objects", sum.objects},
                   {"bytes", sum.bytes},
                   {"types", report.records.rows},
                   {"omitted", {{"types", rest.types}, {"objects", rest.objects}, {"bytes", rest.bytes}}}};
  report.paging = {counts.query.page.offset, counts.types.size(), sum.types};
  std::string headline = report.summary;
  if (!with_garbage) {
    report.result["garbage"] = {{"objects", counts.garbage_objects}, {"bytes", counts.garbage_bytes}};
    report.result["unknown_bytes"] = counts.unknown_bytes;
    if (counts.query.pattern.empty() && counts.unknown_bytes == 0) {
      headline += fmt::format(" Another {} is garbage.", format_bytes(counts.garbage_bytes));
    } else if (counts.query.pattern.empty()) {
      headline += fmt::format(" Known roots reach {} of that, and {} may be live or garbage.",
                              format_bytes(sum.bytes - counts.unknown_bytes), format_bytes(counts.unknown_bytes));
    }
  }
  if (counts.native_to_show && counts.query.pattern.empty())
    headline +=
        fmt::format(" By inference, live objects also hold {} of native memory.", format_bytes(*counts.native_to_show));
  report.blocks.emplace_back(Paragraph{headline});
  if (counts.types.empty()) return report;
  report.blocks.emplace_back(types_table(counts));
  const TypeTotal& largest = *std::ranges::max_element(counts.types, {}, &TypeTotal::retained);
  report.hints.push_back({"See why they are alive.", command_line({"paths", counts.input, "--type", largest.name})});
  if (counts.index_hint) report.hints.push_back(*counts.index_hint);
  return report;
}

}  // namespace heaproot
