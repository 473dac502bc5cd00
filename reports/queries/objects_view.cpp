#include "reports/queries/objects_view.h"

#include <fmt/format.h>

#include "analysis/heaps/address_text.h"
#include "heapgraph/names.h"
#include "heapgraph/step_labels.h"
#include "reports/addresses.h"
#include "reports/figures/path_figure.h"
#include "reports/jumps.h"
#include "reports/path_text.h"
#include "reports/queries/groups_view.h"
#include "reports/values.h"

namespace heaproot {
namespace {

constexpr size_t kPathsInText = 3;
constexpr size_t kMostFieldsOffered = 16;

std::string set_summary(const ObjectList& list) {
  const SetQuery& set = list.query.set;
  std::string text = format_count(list.objects, set.with_garbage ? "object" : "live object");
  if (set.type != "*") text += " of " + set.type;
  if (!set.held_by.empty()) text += " held by " + set.held_by;
  if (set.thread) text += fmt::format(" on the stack of thread {}", *set.thread);
  if (!set.where.empty()) text += fmt::format(" where {}", fmt::join(set.where, ", and "));
  if (list.objects == 0) return text + ".";
  text += fmt::format(": {}", format_bytes(list.bytes));
  if (!list.holding) return text + ".";
  const Freed retained = list.holding->retained;
  return fmt::format("{}, and {} with all that only they keep alive{}.", text, format_bytes(retained.managed),
                     retained.native > 0
                         ? fmt::format(", which by inference holds {} of native memory", format_bytes(retained.native))
                         : "");
}

void add_holding(const ObjectList::Holding& holding, bool knows_native, const ViewOptions& options, Report& report) {
  report.result["retained"] = holding.retained.managed;
  report.result["retained_native"] = knows_native ? Json(holding.retained.native) : Json();
  report.result["path_count"] = holding.path_count;
  Json& paths = report.result["paths"] = Json::array();
  Table table{{{"Objects"}, {"Bytes"}, {"Held through", Table::Content::Name}}};
  PathMerger merger("What holds them");
  for (const auto& [steps, objects, bytes] : holding.paths) {
    paths.push_back({{"count", objects}, {"bytes", bytes}, {"path", labels_of(steps)}, {"route", route_labels(steps)}});
    merger.add_path(steps, fmt::format("{}, {}", format_count(objects, "object"), format_bytes(bytes)), options);
    if (table.rows.size() == kPathsInText) continue;
    table.rows.push_back(
        {format_count(objects), format_bytes(bytes), fmt::to_string(fmt::join(shown_path(steps, options), " -> "))});
    table.link(2, [&path = steps] { return holder_jumps(holder_pattern(path), "", false); });
  }
  if (holding.path_count > table.rows.size())
    table.add_sum({"", "", fmt::format("[{}]", format_count(holding.path_count - table.rows.size(), "other path"))});
  if (!table.rows.empty()) report.blocks.emplace_back(std::move(table));
  if (options.figures && !holding.paths.empty()) report.figures = {merger.take()};
}

Jumps grouping_jumps(const ObjectList& list) {
  const Question set = question_of(list.query.set);
  Jumps jumps;
  if (list.query.set.group_by) jumps.push_back({"List them", set});
  std::vector<std::string> operands = {"@holder", "@type"};
  if (list.heap->memory() != nullptr) operands.emplace_back("@generation");
  std::ranges::copy(Page{.limit = kMostFieldsOffered}.of(list.fields), std::back_inserter(operands));
  for (const std::string& operand : operands)
    jumps.push_back({"By " + operand.substr(operand.starts_with('@') ? 1 : 0), set.with("group-by", operand)});
  return jumps;
}

}  // namespace

Question question_of(const SetQuery& set) {
  Question question = Question{"objects"}
                          .with("type", set.type == "*" ? "" : set.type)
                          .with("held-by", set.held_by)
                          .with("thread", set.thread ? std::to_string(*set.thread) : "")
                          .with("all", set.with_garbage ? "1" : "");
  for (const std::string& filter : set.where) question.arguments.emplace_back("where", filter);
  return question;
}

Table members_table(const ObjectList& list, Json& records) {
  const HeapGraph& graph = list.heap->graph;
  ObjectJumps jumps(graph);
  Table table{{{"Address", Table::Content::Text}, {"Size"}, {"Retained"}, {"Object", Table::Content::Name}}};
  records = Json::array();
  for (const auto& [node, retained, native, value] : list.members) {
    const TypeInfo& type = graph.type_of(node);
    records.push_back({{"address", address_json(graph, node)},
                       {"type", type.name},
                       {"count", graph.count_of(node)},
                       {"size", graph.sizes[node]},
                       {"retained", retained ? Json(*retained) : Json()},
                       {"retained_native", graph.knows_native_blocks() ? Json(native) : Json()}});
    if (value) records.back()["value"] = value_json(value);
    table.rows.push_back(
        {address_text(graph, node), format_bytes(graph.sizes[node]),
         retained ? format_bytes(*retained) + (native > 0 ? " + " + format_bytes(native) + " native" : "") : "garbage",
         value ? literal_of(*value) : short_type_name(type.source_name)});
    table.link(0, [&, own = node] { return jumps.from(own); });
  }
  return table;
}

Report objects_report(const ObjectList& list, const ViewOptions& options) {
  const Selection& selection = *list.selection;
  const HeapGraph& graph = list.heap->graph;
  const Page page = list.query.page;
  Report report{.command = "objects", .summary = set_summary(list), .is_provisional = !list.holding};
  report.add_warnings(list.warnings);
  report.blocks.emplace_back(Paragraph{report.summary});
  report.result = {{"count", list.objects}, {"bytes", list.bytes},     {"retained", nullptr},
                   {"objects", nullptr},    {"groups", Json::array()}, {"group_count", selection.groups.size()}};
  Table table = members_table(list, report.result["objects"]);
  if (selection.grouping) {
    report.paging = {page.offset, page.of(selection.groups).size(), selection.groups.size()};
    add_groups(page.of(selection.groups), *selection.grouping, question_of(list.query.set), list.objects, "Bytes",
               report);
  } else {
    report.records = {{"address", "type", "count", "size", "retained", "value"}, report.result["objects"]};
    close_page({page.offset, list.members.size(), selection.members.size()}, table, report);
    if (!table.rows.empty()) report.blocks.emplace_back(std::move(table));
  }
  if (list.holding) add_holding(*list.holding, graph.knows_native_blocks(), options, report);
  if (list.members.empty()) return report;
  report.jumps = grouping_jumps(list);
  if (const NodeId first = list.members.front().node; !graph.is_folded(first))
    report.hints.push_back(
        {"Look at one of them.", command_line({"object", list.heap->path, address_text(graph, first)})});
  return report;
}

}  // namespace heaproot
