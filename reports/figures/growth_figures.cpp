#include "reports/figures/growth_figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/text.h"
#include "heapgraph/diff/subtree_sizes.h"
#include "heapgraph/names.h"
#include "heapgraph/step_labels.h"
#include "reports/figures/cut.h"
#include "reports/jumps.h"

namespace heaproot {
namespace {

/// With the live heap's, as many lines as the page has bright colours.
constexpr size_t kMostGrowthLines = 7;

std::string objects_text(BeforeAfter count) {
  return (count[0] == count[1] ? "" : format_count(count[0]) + " -> ") + format_count(count[1], "object");
}

void name_path(const OwnershipTree& tree, OwnerPathId id, TreeFigure::Node& node) {
  if (id == kTopPath) {
    BeforeAfter objects{};
    for (const OwnerPath& each : tree.paths) {
      objects[0] += each.measures.front().objects;
      objects[1] += each.measures.back().objects;
    }
    node.name = "Live heap";
    node.note = objects_text(objects);
    return;
  }
  const OwnerPath& path = tree.paths[id];
  const OwnerStep& step = tree.step_of(id);
  node.name = short_label_of(step);
  node.aliases = label_of(step);
  const NameId type = path.main_type();
  if (type == kNoName) return;
  const std::string& type_name = tree.types[type].source_name;
  if (path.measures.back().objects > 0)
    node.jumps = holder_jumps(holder_pattern({tree.step_of(tree.nearest_field(id))}), type_name,
                              tree.paths[tree.nearest_field(id)].has_entries);
  // "[value]" and "strong handle" say too little by themselves.
  if (step.field.empty()) node.name += ": " + short_type_name(type_name);
  node.note = fmt::format("{}, {}{}", objects_text(ends_of(path, &Measure::direct_objects)),
                          path.types.size() > 1 ? "such as " : "", type_name);
}

ChartFigure::Line growth_line(std::string name, const Series& series) {
  ChartFigure::Line line{std::move(name)};
  for (const uint64_t bytes : series) {
    line.x.push_back(static_cast<double>(line.x.size() + 1));
    line.y.push_back(static_cast<double>(bytes) - static_cast<double>(series.front()));
  }
  return line;
}

}  // namespace

TreeFigure ownership_figure(const OwnershipTree& tree, const GrowthDiff& diff) {
  const std::vector<BeforeAfter> sizes = subtree_sizes(tree);
  std::vector<OwnerPathId> paths = tree.subtree(kTopPath);
  std::erase_if(paths, [&](OwnerPathId path) { return path != kTopPath && sizes[path] == BeforeAfter{}; });
  const bool has_native =
      std::ranges::any_of(tree.paths, [](const OwnerPath& path) { return path.measures.back().native > 0; });
  TreeFigure whole{fmt::format("What holds the live heap{}{}", has_native ? " and its native memory" : "",
                               tree.sampled ? ", estimated from a sample" : "")};
  std::vector<uint32_t> position(tree.paths.size());
  for (const OwnerPathId path : paths) {
    position[path] = static_cast<uint32_t>(whole.nodes.size());
    whole.nodes.push_back({.parent = position[tree.paths[path].parent],
                           .value = static_cast<double>(sizes[path][1]),
                           .change = static_cast<double>(change_of(sizes[path]))});
  }
  std::map<OwnerPathId, std::string> headings;
  for (const std::vector<GrowthRoot>* roots : {&diff.growth, &diff.shrinkage, &diff.look_alikes}) {
    for (const GrowthRoot& root : *roots) headings[root.blamed] += " " + root.name;
  }
  return cut_tree(whole, kMostFigureNodes, [&](uint32_t index, TreeFigure::Node& node) {
    name_path(tree, paths[index], node);
    node.aliases += headings[paths[index]];
  });
}

ChartFigure series_figure(const GrowthDiff& diff) {
  ChartFigure chart{.title = "Growth since the first snapshot", .x_title = "Snapshot"};
  chart.lines.push_back(growth_line("Net change", diff.live_bytes));
  for (const GrowthRoot& root : std::span(diff.growth).first(std::min(diff.growth.size(), kMostGrowthLines))) {
    // Anything less would lie on the axis.
    if (root.change() * 100 >= diff.growth.front().change())
      chart.lines.push_back(growth_line(root.name, root.weight()));
  }
  return chart;
}

}  // namespace heaproot
