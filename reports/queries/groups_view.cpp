#include "reports/queries/groups_view.h"

#include <fmt/core.h>

#include "reports/jumps.h"
#include "reports/values.h"

namespace heaproot {

void close_page(Paging paging, Table& table, Report& report) {
  report.paging = paging;
  const uint64_t end = paging.offset + paging.shown;
  if (end >= paging.total) return;
  std::vector<std::string> row(table.columns.size());
  row.back() = fmt::format("[{} more; --skip {} goes on]", format_count(paging.total - end), end);
  table.add_sum(std::move(row));
}

void add_groups(std::span<const ValueGroup> groups, const Operand& grouping, const Question& members, uint64_t total,
                const std::string& bytes_title, Report& report) {
  Table table{{{"Count"}, {"Share"}, {bytes_title}, {grouping.text, Table::Content::Name}}};
  report.records = {{"value", "count", "bytes", "address"}};
  for (const auto& [value, count, bytes, first] : groups) {
    const bool is_object = value && value->kind == Value::Kind::Object;
    report.records.rows.push_back({{"value", value_json(value)},
                                   {"count", count},
                                   {"bytes", bytes},
                                   {"address", is_object ? Json(format_address(value->object)) : Json()},
                                   {"has_field", value.has_value()}});
    std::string text = value ? literal_of(*value) : "(no such field)";
    // A name that heaproot gives is no string of the program's.
    if (value && value->kind == Value::Kind::Text && value->type == nullptr && !grouping.prefix) text = value->text;
    if (is_object) text += " at " + format_address(value->object);
    table.rows.push_back({format_count(count), format_share(static_cast<double>(count), static_cast<double>(total)),
                          format_bytes(bytes), text});
    const std::string condition = value ? condition_for(grouping, *value) : "";
    if (condition.empty()) continue;
    table.link(3, [&, address = value->object] {
      Jumps jumps = {{"Members", members}};
      jumps.front().question.arguments.emplace_back("where", condition);
      if (is_object) jumps.push_back(address_jumps(address).front());
      return jumps;
    });
  }
  report.result["groups"] = report.records.rows;
  close_page(report.paging.value_or(Paging()), table, report);
  if (!groups.empty()) report.blocks.emplace_back(std::move(table));
}

}  // namespace heaproot
