#include <fmt/core.h>

#include <algorithm>

#include "analysis/heaps/loaded_heap.h"
#include "analysis/type_pattern.h"
#include "base/text.h"
#include "heapgraph/input/open_input.h"
#include "reports/queries/queries.h"

namespace heaproot {
namespace {

struct Totals {
  std::vector<TypeTotal> types;
  /// Unless garbage is among the types.
  std::optional<TypeTotal> garbage;
  Warnings warnings;
};

TypeTotal sum_of(std::span<const TypeTotal> types) {
  TypeTotal sum;
  for (const TypeTotal& type : types) {
    sum.count += type.count;
    sum.bytes += type.bytes;
  }
  return sum;
}

Result<Totals> count_types(const std::string& path, bool all, const QueryOptions& options) {
  if (all) {
    HR_TRY(input, open_heap_input(path, options.input));
    HR_TRY(totals, input->totals());
    return Totals{std::move(totals.types), std::nullopt, input->warnings()};
  }
  HR_TRY(heap, load_heap(path, options));
  const HeapGraph& graph = heap->graph;
  const DominatorTree& tree = heap->dominators(options.input.work);
  TypeTotal garbage{.count = graph.object_count() - tree.live_objects()};
  for (NodeId node = 0; node < graph.node_count(); ++node) garbage.bytes += tree.is_live(node) ? 0 : graph.sizes[node];
  return Totals{live_type_totals(graph, tree), garbage, heap->warnings};
}

void select(std::vector<TypeTotal>& types, const TypesQuery& query, Report& report) {
  if (query.order == TypesQuery::Order::Count) std::ranges::stable_sort(types, std::greater(), &TypeTotal::count);
  if (query.order == TypesQuery::Order::Retained) std::ranges::stable_sort(types, std::greater(), &TypeTotal::retained);
  if (query.pattern.empty()) return;
  std::vector<std::string> names;
  for (const TypeTotal& type : types) names.push_back(type.name);
  const TypePattern pattern(query.pattern);
  std::erase_if(types, [&](const TypeTotal& type) { return !pattern.matches(type.name); });
  if (types.empty()) report.add_warnings({no_type_matches(query.pattern, names)});
}

}  // namespace

Result<Report> types_report(const std::string& path, const TypesQuery& query, const QueryOptions& options) {
  HR_TRY(totals, count_types(path, query.all, options));
  Report report{.command = "types"};
  report.add_warnings(totals.warnings);
  select(totals.types, query, report);

  const std::span<const TypeTotal> types = totals.types;
  const std::span<const TypeTotal> shown = types.first(std::min(options.top, types.size()));
  const TypeTotal sum = sum_of(types);
  const TypeTotal rest = sum_of(types.subspan(shown.size()));
  report.summary = fmt::format("{} in {} of {}{}.", format_bytes(sum.bytes),
                               format_count(sum.count, query.all ? "object" : "live object"),
                               format_count(types.size(), "type"), query.all ? ", garbage included" : "");

  Table table{{{"Count"}, {"Bytes"}, {"Retained"}, {"Type", Table::Content::Name}}};
  report.records.columns = {"name", "count", "bytes", "retained"};
  for (const TypeTotal& type : shown) {
    Json row = {{"name", type.name}, {"count", type.count}, {"bytes", type.bytes}};
    if (!query.all) row["retained"] = type.retained;
    report.records.rows.push_back(std::move(row));
    table.rows.push_back({format_count(type.count), format_bytes(type.bytes), format_bytes(type.retained), type.name});
  }
  if (rest.count > 0) {
    table.rows.push_back({format_count(rest.count), format_bytes(rest.bytes), "",
                          fmt::format("[{}]", format_count(types.size() - shown.size(), "other type"))});
  }
  if (query.all) {
    report.records.columns.pop_back();
    table.columns.erase(table.columns.begin() + 2);
    for (auto& row : table.rows) row.erase(row.begin() + 2);
  }

  report.result = {
      {"objects", sum.count},
      {"bytes", sum.bytes},
      {"types", report.records.rows},
      {"omitted", {{"types", types.size() - shown.size()}, {"objects", rest.count}, {"bytes", rest.bytes}}}};
  std::string headline = report.summary;
  if (totals.garbage) {
    report.result["garbage"] = {{"objects", totals.garbage->count}, {"bytes", totals.garbage->bytes}};
    if (query.pattern.empty()) headline += fmt::format(" Another {} is garbage.", format_bytes(totals.garbage->bytes));
  }
  report.blocks.emplace_back(Paragraph{headline});
  if (shown.empty()) return report;
  report.blocks.emplace_back(std::move(table));
  report.hints.push_back(
      {"See why they are alive.",
       command_line({"paths", path, "--type", std::ranges::max_element(shown, {}, &TypeTotal::retained)->name})});
  return report;
}

}  // namespace heaproot
