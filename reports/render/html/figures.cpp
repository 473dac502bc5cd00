#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "reports/figures/cut.h"
#include "reports/render/html/markup.h"

namespace heaproot::html {
namespace {

// Limits on the size of one figure. They are applied here, so that no report can make a page too large to open.
constexpr size_t kMostDrawnNodes = 10'000;
constexpr size_t kMostTreeBytes = 1'500'000;
constexpr size_t kMostDrawnPoints = 60'000;
constexpr size_t kLongestLabel = 300;
constexpr size_t kLongestAliases = 1200;
constexpr size_t kMostListedNodes = 40;

std::string_view unit_name(Unit unit) {
  switch (unit) {
    case Unit::Size: return "size";
    case Unit::Milliseconds: return "milliseconds";
    case Unit::Seconds: return "seconds";
    case Unit::Count: break;
  }
  return "count";
}

double finite_or_zero(double value) { return std::isfinite(value) ? value : 0; }

std::string quantity(double value, Unit unit, bool with_plus = false) {
  constexpr double kLargest = 1e18;
  const double amount = std::min(std::abs(finite_or_zero(value)), kLargest);
  const auto whole = static_cast<uint64_t>(std::llround(amount));
  std::string number = amount < 100 ? fmt::format("{:.3g}", amount) : format_count(whole);
  if (unit == Unit::Size) number = format_bytes(whole);
  if (unit == Unit::Milliseconds) number += " ms";
  if (unit == Unit::Seconds) number += " s";
  if (value < 0) return "-" + number;
  return with_plus && value > 0 ? "+" + number : number;
}

std::string label_of(std::string_view raw, size_t longest = kLongestLabel) {
  std::string label = printable(raw);
  if (label.size() <= longest) return label;
  // The cut may split the last character, which then goes whole.
  label.resize(longest);
  return std::string(label.begin(), utf8::find_invalid(label.begin(), label.end())) + "...";
}

/// Exact for sizes under 10 TB, and without the noise in the last digits of a computed time.
std::string numbers_json(const std::vector<double>& numbers) {
  return fmt::format("[{:.13g}]", fmt::join(numbers, ","));
}

std::string figure_markup(std::string_view kind, const std::string& title, const std::string& remark,
                          const Table& table, const std::string& json) {
  return element("figure", kind,
                 element("figcaption", "", element("h2", "", text(title))) +
                     (remark.empty() ? "" : element("p", "remark", text(remark))) + "<details open>" +
                     element("summary", "", "As a table") + markup_of(table, {}) + "</details>" +
                     element("template", "", text(json)));
}

Table largest_parts(const TreeFigure& tree) {
  const std::vector<TreeFigure::Node> nodes = cut_tree(tree, kMostListedNodes).nodes;
  const bool changes = std::ranges::any_of(nodes, [](const TreeFigure::Node& node) { return node.change.has_value(); });
  Table table{{{"Total"}, {"Share"}}};
  if (changes) table.columns.push_back({"Change"});
  table.columns.push_back({"Part", Table::Content::Name});
  std::vector<std::pair<uint32_t, size_t>> pending = {{0, 0}};
  while (!pending.empty()) {
    const auto [index, depth] = pending.back();
    pending.pop_back();
    const TreeFigure::Node& node = nodes[index];
    std::vector<std::string> row = {quantity(node.value, tree.unit),
                                    format_share(finite_or_zero(node.value), finite_or_zero(nodes.front().value))};
    if (changes) row.push_back(node.change ? quantity(*node.change, tree.unit, true) : "");
    row.push_back(std::string(2 * depth, ' ') + label_of(node.name));
    if (node.rest_of > 0) table.sums.insert(table.rows.size());
    table.rows.push_back(std::move(row));
    const auto first_child = std::ssize(pending);
    for (auto child = static_cast<uint32_t>(nodes.size() - 1); child > index; --child) {
      if (nodes[child].parent == index) pending.emplace_back(child, depth + 1);
    }
    std::ranges::stable_sort(pending.begin() + first_child, pending.end(), {}, [&](const auto& entry) {
      return std::pair(nodes[entry.first].rest_of == 0, finite_or_zero(nodes[entry.first].value));
    });
  }
  return table;
}

/// The shape is `JumpData[]` in page/data.d.ts.
Json jumps_json(const Jumps& jumps, const Linker& linker) {
  Json links = Json::array();
  for (const Jump& jump : linker ? std::span(jumps) : std::span<const Jump>())
    links.push_back(Json::array({label_of(jump.label), linker(jump.question)}));
  return links;
}

/// The shape is `TreeData` in page/data.d.ts.
std::string tree_json(const TreeFigure& tree, const Linker& linker) {
  Json labels = Json::array();
  std::map<std::string, size_t> known;
  const auto intern = [&](std::string label) {
    const auto [entry, fresh] = known.try_emplace(std::move(label), labels.size());
    if (fresh) labels.push_back(entry->first);
    return entry->second;
  };
  std::vector<std::string> nodes;
  Json jumps = Json::array();
  for (const TreeFigure::Node& node : tree.nodes) {
    const size_t name = intern(label_of(node.name));
    const size_t note = intern(label_of(node.note));
    const size_t aliases = intern(label_of(node.aliases, kLongestAliases));
    const std::string change = node.change ? fmt::format("{:.13g}", finite_or_zero(*node.change)) : "null";
    nodes.push_back(fmt::format("[{},{},{},{:.13g},{},{},{}]", node.parent, name, note, finite_or_zero(node.value),
                                change,
                                node.rest_of > 0 ? 1
                                : node.has_more  ? 2
                                                 : 0,
                                aliases));
    if (linker) jumps.push_back(jumps_json(node.jumps, linker));
  }
  return fmt::format(R"({{"unit":"{}","labels":{},"nodes":[{}],"jumps":{}}})", unit_name(tree.unit), labels.dump(),
                     fmt::join(nodes, ","), jumps.dump());
}

}  // namespace

std::string markup_of(const TreeFigure& whole, const Linker& linker) {
  if (whole.nodes.empty()) return "";
  TreeFigure tree = cut_tree(whole, kMostDrawnNodes);
  std::string json = tree_json(tree, linker);
  // The explorer's page is sent nowhere.
  while (!linker && text(json).size() > kMostTreeBytes) {
    tree = cut_tree(tree, tree.nodes.size() * 2 / 3);
    json = tree_json(tree, linker);
  }
  return figure_markup("tree", tree.title, "", largest_parts(tree), json);
}

/// The shape of the data is `GraphData` in page/data.d.ts.
std::string markup_of(const GraphFigure& graph, const Linker& linker) {
  if (graph.nodes.empty()) return "";
  Json nodes = Json::array();
  for (const GraphFigure::Node& node : graph.nodes)
    nodes.push_back({{"name", label_of(node.name)},
                     {"note", label_of(node.note)},
                     {"lane", node.lane},
                     {"jumps", jumps_json(node.jumps, linker)}});
  Table table{{{"From", Table::Content::Name}, {"To", Table::Content::Name}, {"", Table::Content::Text}}};
  for (const auto& [from, to] : graph.edges)
    table.rows.push_back(
        {label_of(graph.nodes[from].name), label_of(graph.nodes[to].name), label_of(graph.nodes[from].note)});
  return figure_markup("paths", graph.title, "", table,
                       Json{{"nodes", std::move(nodes)}, {"edges", graph.edges}}.dump());
}

/// The shape of the data is `ChartData` in page/data.d.ts.
std::string markup_of(const ChartFigure& whole, const Linker& /*linker*/) {
  std::vector<ChartFigure::Line> lines;
  size_t points = 0;
  for (const ChartFigure::Line& line : whole.lines) {
    ChartFigure::Line sorted = cut_line(line, SIZE_MAX);
    points += sorted.x.size();
    if (!sorted.x.empty()) lines.push_back(std::move(sorted));
  }
  if (points == 0) return "";

  Table table{{{"Line", Table::Content::Name}, {"Points"}, {"First"}, {"Last"}, {"Lowest"}, {"Highest"}}};
  std::vector<std::string> lines_json;
  size_t drawn = 0;
  for (const ChartFigure::Line& line : lines) {
    const auto [lowest, highest] = std::ranges::minmax(line.y);
    table.rows.push_back({label_of(line.name), format_count(line.x.size())});
    for (const double value : {line.y.front(), line.y.back(), lowest, highest})
      table.rows.back().push_back(quantity(value, whole.y_unit));
    // Half of the room is shared equally, so that a few rare events survive beside many common ones.
    const size_t room = (kMostDrawnPoints / lines.size() + kMostDrawnPoints * line.x.size() / points) / 2;
    const ChartFigure::Line cut = points > kMostDrawnPoints ? cut_line(line, std::max<size_t>(room, 4)) : line;
    drawn += cut.x.size();
    lines_json.push_back(fmt::format(R"({{"name":{},"isLimit":{},"x":{},"y":{}}})", Json(label_of(line.name)).dump(),
                                     line.is_limit, numbers_json(cut.x), numbers_json(cut.y)));
  }
  const std::string remark = drawn == points
                                 ? ""
                                 : fmt::format("{} of {} points are drawn: the lowest and the highest of each stretch.",
                                               format_count(drawn), format_count(points));
  return figure_markup(
      "chart", whole.title, remark, table,
      fmt::format(R"({{"xTitle":{},"xUnit":"{}","yUnit":"{}","pointsOnly":{},"stacked":{},"lines":[{}]}})",
                  Json(label_of(whole.x_title)).dump(), unit_name(whole.x_unit), unit_name(whole.y_unit),
                  whole.points_only, whole.stacked, fmt::join(lines_json, ",")));
}

}  // namespace heaproot::html
