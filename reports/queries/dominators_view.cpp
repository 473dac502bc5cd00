#include "reports/queries/dominators_view.h"

#include <fmt/core.h>

#include "heapgraph/dominators/known_live.h"
#include "heapgraph/step_labels.h"
#include "reports/addresses.h"
#include "reports/dominator_labels.h"
#include "reports/figures/dominator_figure.h"
#include "reports/jumps.h"
#include "reports/queries/without_view.h"

namespace heaproot {
namespace {

/// Writes the rows as nested JSON, as an indented table and as flat records.
class DominatorWriter {
 public:
  explicit DominatorWriter(const TopDominators& answer)
      : answer_(answer), graph_(answer.heap->graph), tree_(*answer.tree) {
    if (tree_.native_matters()) table.columns.insert(table.columns.begin() + 1, {"Native"});
  }

  /// Adds the row's children to `parent`, under `key`.
  // NOLINTNEXTLINE(misc-no-recursion): the query's depth bounds it.
  void write_children(const TopDominators::Row& row, Json& parent, const char* key) {
    Json children = Json::array();
    for (const uint32_t index : row.children) {
      const TopDominators::Row& child = answer_.rows[index];
      const DominatorGroup& group = group_of(child);
      const bool has_address = tree_.is_object(group.largest) && !graph_.is_folded(group.largest);
      add_line(group.retained, group.retained_native, format_count(group.retained_objects), group.depth,
               dominator_label(graph_, tree_, group, child.link),
               has_address ? address_text(graph_, group.largest) : "");
      if (tree_.is_object(group.largest)) table.link(table.columns.size() - 1, [&] { return jumps_from(group); });
      Json node = json_of(child);
      records.rows.emplace_back(node)["depth"] = group.depth;
      write_children(child, node, "children");
      children.push_back(std::move(node));
    }
    if (weight(row.omitted_bytes, row.omitted_native) >= answer_.smallest && row.omitted_bytes > 0) {
      add_line(row.omitted_bytes, row.omitted_native, "", group_of(row).depth + 1,
               fmt::format("[{} more]", format_count(row.omitted_groups)), "");
      table.sums.insert(table.rows.size() - 1);
    }
    parent[key] = std::move(children);
    parent["omitted_bytes"] = row.omitted_bytes;
  }

  const DominatorGroup& group_of(const TopDominators::Row& row) const { return answer_.groups[row.group]; }

  /// Of the type, or of the root.
  std::string name_of(const DominatorGroup& group) const {
    return tree_.is_object(group.largest) ? graph_.type_of(group.largest).name : root_label(root_of(group));
  }

  Table table{{{"Retained"},
               {"Share"},
               {"Objects"},
               {"Address", Table::Content::Text},
               {"Held by, and type", Table::Content::Name}}};
  Records records{{"depth", "name", "via", "root_kind", "address", "count", "bytes", "retained", "retained_objects",
                   "estimated", "error_bytes", "retained_native"}};

 private:
  const Root& root_of(const DominatorGroup& group) const { return graph_.roots[tree_.root_index(group.largest)]; }

  Jumps jumps_from(const DominatorGroup& group) {
    Jumps jumps = jumps_.from(group.largest);
    if (group.count > 1) jumps.push_back(type_jumps(graph_.type_of(group.largest).name).front());
    if (group.retained > group.bytes && !graph_.is_folded(group.largest))
      jumps.push_back({"Open", {"dominators", {{"from", address_text(graph_, group.largest)}}}});
    return jumps;
  }

  Json json_of(const TopDominators::Row& row) const {
    const DominatorGroup& group = group_of(row);
    Json json = {{"name", name_of(group)}};
    if (tree_.is_object(group.largest)) {
      json.update({{"via", row.link ? Json(label_of(*row.link)) : Json()},
                   {"address", address_json(graph_, group.largest)},
                   {"shared", tree_.parent(group.largest) == tree_.top()}});
    } else {
      const Root& root = root_of(group);
      json.update({{"root_kind", root_kind_name(root.kind)}, {"conservative", root.tier == RootTier::Conservative}});
    }
    json.update({{"count", group.count},
                 {"bytes", group.bytes},
                 {"retained", group.retained},
                 {"retained_objects", group.retained_objects},
                 {"estimated", group.uncertain > 0},
                 {"error_bytes", group.uncertain},
                 {"retained_native", graph_.knows_native_blocks() ? Json(group.retained_native) : Json()}});
    return json;
  }

  Bytes weight(Bytes managed, Bytes native) const { return managed + (tree_.native_matters() ? native : 0); }

  void add_line(Bytes retained, Bytes native, const std::string& objects, uint32_t depth, const std::string& label,
                const std::string& address) {
    table.rows.push_back(
        {format_bytes(retained),
         format_share(static_cast<double>(weight(retained, native)), static_cast<double>(tree_.weight_of(tree_.top()))),
         objects, address, std::string(size_t{2} * (depth - 1), ' ') + label});
    if (tree_.native_matters())
      table.rows.back().insert(table.rows.back().begin() + 1, native == 0 ? "" : format_bytes(native));
  }

  const TopDominators& answer_;
  const HeapGraph& graph_;
  const DominatorTree& tree_;
  ObjectJumps jumps_{graph_};
};

/// The groups that lead to the one which the tree starts at.
Table table_of_groups_above(const TopDominators& answer, std::span<const DominatorGroup> above) {
  // The nearest say most.
  constexpr size_t kMostAbove = 12;
  const HeapGraph& graph = answer.heap->graph;
  Table table{{{"Retained"}, {"It lies beneath", Table::Content::Name}}};
  for (size_t level = 0; level < above.size(); ++level) {
    if (level == 1 && above.size() > kMostAbove) {
      level = above.size() - kMostAbove + 2;
      table.add_sum({"", fmt::format("[{} more]", format_count(level - 1))});
    }
    const DominatorGroup& group = above[level];
    table.rows.push_back({format_bytes(group.retained),
                          dominator_label(graph, *answer.tree, group, dominator_link(graph, *answer.tree, group))});
    const bool has_address = answer.tree->is_object(group.largest) && !graph.is_folded(group.largest);
    table.link(1, [&] {
      return Jumps{
          {"Open", Question{"dominators"}.with("from", has_address ? address_text(graph, group.largest) : "")}};
    });
  }
  return table;
}

}  // namespace

Report dominators_report(const TopDominators& answer, const ViewOptions& view) {
  const LoadedHeap& heap = *answer.heap;
  const DominatorTree& tree = *answer.tree;
  const TopDominators::Row& top = answer.rows.front();
  Report report{.command = "dominators"};
  report.add_warnings(heap.warnings);
  const KnownLive known = known_live(heap.graph, tree);
  report.result = {
      {"live_objects", known.objects}, {"live_bytes", known.bytes}, {"unknown_bytes", known.unknown_bytes}};
  DominatorWriter writer(answer);
  writer.write_children(top, report.result, "dominators");

  std::string live = fmt::format("{} in {}", format_bytes(known.bytes), format_count(known.objects, "live object"));
  if (known.unknown_bytes > 0)
    live += fmt::format(", and {} that may be live or garbage", format_bytes(known.unknown_bytes));
  if (tree.native_matters())
    live +=
        fmt::format(", which by inference hold {} of native memory", format_bytes(tree.retained_native()[tree.top()]));
  report.summary = live + ".";
  if (answer.first_level_count > 0) {
    const DominatorGroup& largest = answer.groups[writer.group_of(top).children.front()];
    report.summary =
        fmt::format("{}; {} retains most, {}.", live, writer.name_of(largest), format_bytes(largest.weight));
  }
  report.blocks = {Paragraph{live + "."}, std::move(writer.table)};
  if (answer.above) {
    const DominatorGroup& first = answer.groups[1];
    report.summary = fmt::format("{} retains {}, of {}.",
                                 dominator_label(heap.graph, tree, first, dominator_link(heap.graph, tree, first)),
                                 format_bytes(first.weight), live);
    report.blocks.front() = Paragraph{report.summary};
    if (!answer.above->empty())
      report.blocks.insert(report.blocks.begin() + 1, table_of_groups_above(answer, *answer.above));
  }
  report.records = std::move(writer.records);
  if (view.figures) report.figures = {dominator_figure(heap.graph, tree, answer.groups)};
  if (answer.suspect) {
    report.hints.push_back(
        {"See every root that holds the largest object.",
         command_line({"paths", heap.path, "--address", address_text(heap.graph, *answer.suspect)})});
  }
  if (answer.index_hint) report.hints.push_back(*answer.index_hint);
  add_cleared_paths(heap.cleared, report);
  return report;
}

}  // namespace heaproot
