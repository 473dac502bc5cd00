#include <fmt/core.h>

#include "analysis/heaps/loaded_heap.h"
#include "base/text.h"
#include "heapgraph/dominator_groups.h"
#include "heapgraph/names.h"
#include "heapgraph/step_labels.h"
#include "reports/addresses.h"
#include "reports/dominator_labels.h"
#include "reports/figures/dominator_figure.h"
#include "reports/queries/queries.h"

namespace heaproot {
namespace {

class TreeWriter {
 public:
  TreeWriter(const HeapGraph& graph, const DominatorTree& tree, const DominatorsQuery& query, size_t top)
      : graph_(graph),
        tree_(tree),
        groups_(group_dominators(graph, tree, query.depth)),
        smallest_(query.smallest.value_or(tree.live_bytes() / 200)),
        top_(top) {}

  /// Adds the group's children to `parent`.
  // NOLINTNEXTLINE(misc-no-recursion): the query's depth bounds it.
  void write_children(const DominatorGroup& group, Json& parent, const char* key) {
    Json children = Json::array();
    Bytes omitted = 0;
    for (const uint32_t index : group.children) {
      const DominatorGroup& child = groups_[index];
      if (children.size() == top_ || child.retained < smallest_) {
        omitted += child.retained;
        continue;
      }
      Json node = describe(child);
      records.rows.emplace_back(node)["depth"] = child.depth;
      write_children(child, node, "children");
      children.push_back(std::move(node));
    }
    if (omitted >= smallest_ && omitted > 0) {
      add_row(omitted, "", group.depth + 1,
              fmt::format("[{} more]", format_count(group.children.size() - children.size())), "");
    }
    parent[key] = std::move(children);
    parent["omitted_bytes"] = omitted;
  }

  const std::vector<DominatorGroup>& groups() const { return groups_; }

  Table table{{{"Retained"},
               {"Share"},
               {"Objects"},
               {"Address", Table::Content::Text},
               {"Held by, and type", Table::Content::Name}}};
  Records records{{"depth", "name", "via", "root_kind", "address", "count", "bytes", "retained", "retained_objects",
                   "estimated", "error_bytes"}};
  /// The deepest object that still holds a good part of the heap.
  NodeId suspect = kNoNode;

 private:
  Json describe(const DominatorGroup& group) {
    const NodeId node = group.largest;
    Json json;
    const std::optional<PathStep> link = dominator_link(graph_, tree_, node);
    const std::string label = dominator_label(graph_, tree_, group, link);
    if (tree_.is_object(node)) {
      const std::string address = graph_.is_folded(node) ? "" : address_text(graph_, node);
      json = {{"name", graph_.type_of(node).name},
              {"via", link ? Json(label_of(*link)) : Json()},
              {"address", address_json(graph_, node)},
              {"shared", tree_.parent(node) == tree_.top()}};
      add_row(group.retained, format_count(group.retained_objects), group.depth, label, address);
      const bool holds_most = suspect == kNoNode || (tree_.parent(node) == suspect &&
                                                     tree_.retained_size(node) * 2 > tree_.retained_size(suspect));
      if (holds_most && !graph_.is_folded(node)) suspect = node;
    } else {
      const Root& root = graph_.roots[tree_.root_index(node)];
      const bool conservative = root.tier == RootTier::Conservative;
      json = {{"name", root_label(root)}, {"root_kind", root_kind_name(root.kind)}, {"conservative", conservative}};
      add_row(group.retained, format_count(group.retained_objects), group.depth, label, "");
    }
    json.update({{"count", group.count},
                 {"bytes", group.bytes},
                 {"retained", group.retained},
                 {"retained_objects", group.retained_objects},
                 {"estimated", group.uncertain > 0},
                 {"error_bytes", group.uncertain}});
    return json;
  }

  void add_row(Bytes retained, const std::string& objects, uint32_t depth, const std::string& label,
               const std::string& address) {
    table.rows.push_back({format_bytes(retained),
                          format_share(static_cast<double>(retained), static_cast<double>(tree_.live_bytes())), objects,
                          address, std::string(size_t{2} * (depth - 1), ' ') + label});
  }

  const HeapGraph& graph_;
  const DominatorTree& tree_;
  std::vector<DominatorGroup> groups_;
  Bytes smallest_;
  size_t top_;
};

}  // namespace

Result<Report> dominators_report(const std::string& path, const DominatorsQuery& query, const QueryOptions& options) {
  HR_TRY(loaded, load_heap(path, options));
  LoadedHeap& heap = *loaded;
  const DominatorTree& tree = heap.dominators(options.input.work);
  Report report{.command = "dominators"};
  report.add_warnings(heap.warnings);
  report.result = {{"live_objects", tree.live_objects()}, {"live_bytes", tree.live_bytes()}};
  TreeWriter writer(heap.graph, tree, query, options.top);
  writer.write_children(writer.groups().front(), report.result, "dominators");

  const std::string live =
      fmt::format("{} in {}", format_bytes(tree.live_bytes()), format_count(tree.live_objects(), "live object"));
  report.summary = live + ".";
  if (!writer.records.rows.empty()) {
    const Json& first = writer.records.rows.front();
    report.summary = fmt::format("{}; {} retains most, {}.", live, first["name"].get<std::string>(),
                                 format_bytes(first["retained"].get<Bytes>()));
  }
  report.blocks = {Paragraph{live + "."}, std::move(writer.table)};
  report.records = std::move(writer.records);
  if (options.figures) report.figures = {dominator_figure(heap.graph, tree, writer.groups())};
  if (writer.suspect != kNoNode) {
    report.hints.push_back(
        {"See every root that holds the largest object.",
         command_line({"paths", path, "--address", format_address(heap.graph.address_of(writer.suspect))})});
  }
  return report;
}

}  // namespace heaproot
