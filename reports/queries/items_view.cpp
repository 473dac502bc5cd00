#include "reports/queries/items_view.h"

#include <fmt/format.h>

#include "analysis/heaps/address_text.h"
#include "heapgraph/names.h"
#include "reports/addresses.h"
#include "reports/jumps.h"
#include "reports/queries/groups_view.h"
#include "reports/values.h"

namespace heaproot {
namespace {

using ItemPart = CollectionItems::Part;

std::string part_text(const ItemPart& part) {
  if (part.value) return literal_of(*part.value);
  return part.type.empty() ? "(unknown)" : short_type_name(part.type);
}

Json item_json(const HeapGraph& graph, const CollectionItems::Item& item) {
  const auto address = [&](const ItemPart& part) {
    return part.node == kNoNode ? Json() : address_json(graph, part.node);
  };
  const auto type = [](const ItemPart& part) { return part.type.empty() ? Json() : Json(part.type); };
  const ItemPart key = item.key.value_or(ItemPart());
  return {{"index", item.index},      {"key", value_json(key.value)},   {"value", value_json(item.value.value)},
          {"type", type(item.value)}, {"address", address(item.value)}, {"retained", item.value.retained},
          {"key_type", type(key)},    {"key_address", address(key)},    {"key_retained", key.retained}};
}

Table items_table(const CollectionItems& answer) {
  using enum Table::Content;
  const HeapGraph& graph = answer.heap->graph;
  const bool has_keys = std::ranges::any_of(answer.items, [](const auto& item) { return item.key.has_value(); });
  Table table{{{"Item"}, {"Retained"}, {"Address", Text}}};
  if (has_keys) table.columns.push_back({answer.is_delegate ? "Method" : "Key", Name});
  table.columns.push_back({answer.is_delegate ? "Target" : "Value", Name});
  ObjectJumps jumps(graph);
  for (const auto& [index, key, value] : answer.items) {
    const Bytes of_key = key && !answer.is_delegate ? key->retained : 0;
    std::vector<std::string>& row = table.rows.emplace_back(std::vector<std::string>{
        format_count(index), value.retained + of_key > 0 ? format_bytes(value.retained + of_key) : "",
        value.node == kNoNode ? "" : address_text(graph, value.node)});
    if (has_keys) row.push_back(key ? part_text(*key) : "");
    row.push_back(answer.is_delegate && value.node == kNoNode ? "(static)" : part_text(value));
    if (key)
      table.link(3, [&, node = key->node] { return node == kNoNode ? Jumps() : Jumps{jumps.from(node).front()}; });
    table.link(2, [&, node = value.node] { return jumps.from(node); });
  }
  return table;
}

std::string items_summary(const CollectionItems& answer) {
  const HeapGraph& graph = answer.heap->graph;
  std::string text = fmt::format(
      "{} at {} has {} and {}", short_type_name(graph.type_of(answer.collection).source_name),
      address_text(graph, answer.collection), format_count(answer.count, answer.is_delegate ? "handler" : "item"),
      answer.retained ? "retains " + format_bytes(*answer.retained) : "is garbage");
  if (!answer.query.where.empty())
    text += fmt::format("; {} where {}", format_count(answer.matching), fmt::join(answer.query.where, ", and "));
  return text + ".";
}

}  // namespace

Report items_report(const CollectionItems& answer) {
  const HeapGraph& graph = answer.heap->graph;
  const std::string address = address_text(graph, answer.collection);
  Report report{.command = "items", .summary = items_summary(answer)};
  report.add_warnings(answer.warnings);
  report.blocks.emplace_back(Paragraph{report.summary});
  report.records.columns = {"index", "key", "value", "type", "address", "retained"};
  for (const CollectionItems::Item& item : answer.items) report.records.rows.push_back(item_json(graph, item));
  report.result = {{"type", graph.type_of(answer.collection).name},
                   {"address", address},
                   {"retained", answer.retained ? Json(*answer.retained) : Json()},
                   {"count", answer.count},
                   {"matching", answer.matching},
                   {"items", report.records.rows},
                   {"groups", Json::array()},
                   {"group_count", answer.group_count}};
  Question members{"items", {{"address", address}}};
  for (const std::string& filter : answer.query.where) members.arguments.emplace_back("where", filter);
  if (answer.grouping) {
    report.paging = {answer.query.page.offset, answer.groups.size(), answer.group_count};
    add_groups(answer.groups, *answer.grouping, members, answer.matching, "Retained", report);
  } else {
    Table table = items_table(answer);
    close_page({answer.query.page.offset, answer.items.size(), answer.matching}, table, report);
    if (!table.rows.empty()) report.blocks.emplace_back(std::move(table));
  }

  const bool has_memory = answer.heap->memory() != nullptr;
  if (has_memory && !answer.query.show_values && !answer.items.empty())
    report.blocks.emplace_back(Paragraph{"Only types are shown. With --show-values, keys and values are."});
  report.jumps = ObjectJumps(graph).all_from(answer.collection);
  std::erase_if(report.jumps, [](const Jump& jump) { return jump.question.command == "items"; });
  if (answer.grouping || !answer.query.where.empty()) report.jumps.push_back({"All items", members.with("where", "")});
  report.jumps.push_back({"Largest first", members.with("sort", "retained")});
  if (has_memory && answer.query.show_values && !answer.items.empty() && answer.items.front().key)
    report.jumps.push_back(answer.is_delegate ? Jump{"By method", members.with("group-by", "key")}
                                              : Jump{"By the keys' prefixes", members.with("group-by", "prefix(key)")});
  if (!answer.items.empty() && answer.items.front().value.node != kNoNode)
    report.hints.push_back(
        {"Look at one of them.",
         command_line({"object", answer.heap->path, address_text(graph, answer.items.front().value.node)})});
  return report;
}

}  // namespace heaproot
