#include "reports/figures/cut.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "base/text.h"

namespace heaproot {
namespace {

using FigureNodes = std::vector<TreeFigure::Node>;

/// A node that breaks the rule for parents goes under the top.
uint32_t parent_in(const FigureNodes& nodes, size_t index) {
  return nodes[index].parent < index ? nodes[index].parent : 0;
}

/// A small leak in a large heap matters as much as a large part of it. No node ranks beneath one of its children.
std::vector<double> importance_of(const FigureNodes& nodes) {
  double largest_value = 0;
  double largest_change = 0;
  for (const TreeFigure::Node& node : nodes) {
    largest_value = std::fmax(largest_value, node.value);
    largest_change = std::fmax(largest_change, std::abs(node.change.value_or(0)));
  }
  std::vector<double> importance(nodes.size());
  for (size_t index = nodes.size(); index-- > 0;) {
    const TreeFigure::Node& node = nodes[index];
    double& own = importance[index];
    if (largest_value > 0) own = std::fmax(own, node.value / largest_value);
    if (largest_change > 0) own = std::fmax(own, std::abs(node.change.value_or(0)) / largest_change);
    double& above = importance[parent_in(nodes, index)];
    above = std::max(above, own);
  }
  return importance;
}

std::vector<bool> nodes_to_keep(const FigureNodes& nodes, size_t most_nodes) {
  std::vector<bool> kept(nodes.size(), nodes.size() <= most_nodes);
  if (nodes.size() <= most_nodes) return kept;
  const std::vector<double> importance = importance_of(nodes);
  std::vector<uint32_t> order(nodes.size());
  std::iota(order.begin(), order.end(), 0);
  // Ties go to the earlier node, which puts each parent before its children.
  std::ranges::stable_sort(order, std::greater(), [&](uint32_t index) { return importance[index]; });
  std::vector<uint32_t> children_left_out(nodes.size());
  for (size_t index = 1; index < nodes.size(); ++index) ++children_left_out[parent_in(nodes, index)];
  size_t count = 0;
  for (const uint32_t index : order) {
    // The rest of an earlier cut joins the new one.
    if (index > 0 && (nodes[index].rest_of > 0 || !kept[parent_in(nodes, index)])) continue;
    count += children_left_out[index] > 0 ? 2 : 1;
    if (index > 0 && --children_left_out[parent_in(nodes, index)] == 0) --count;
    if (count > most_nodes) break;
    kept[index] = true;
  }
  return kept;
}

}  // namespace

TreeFigure cut_tree(const TreeFigure& whole, size_t most_nodes, const NameNode& name) {
  const std::vector<bool> kept = nodes_to_keep(whole.nodes, most_nodes);
  TreeFigure figure{whole.title, whole.unit};
  std::vector<uint32_t> position(whole.nodes.size());
  FigureNodes rests;
  for (uint32_t index = 0; index < whole.nodes.size(); ++index) {
    const TreeFigure::Node& node = whole.nodes[index];
    const uint32_t parent = parent_in(whole.nodes, index);
    if (kept[index]) {
      position[index] = static_cast<uint32_t>(figure.nodes.size());
      figure.nodes.emplace_back(node).parent = position[parent];
      if (name) name(index, figure.nodes.back());
      rests.push_back({.parent = position[index]});
    } else if (kept[parent]) {
      TreeFigure::Node& rest = rests[position[parent]];
      rest.rest_of += std::max<uint64_t>(node.rest_of, 1);
      rest.value += node.value;
      if (node.change) rest.change = rest.change.value_or(0) + *node.change;
    }
  }
  for (TreeFigure::Node& rest : rests) {
    if (rest.rest_of == 0) continue;
    rest.name = "[" + format_count(rest.rest_of) + " more]";
    figure.nodes.push_back(std::move(rest));
  }
  return figure;
}

ChartFigure::Line cut_line(const ChartFigure::Line& whole, size_t most_points) {
  std::vector<size_t> order;
  for (size_t index = 0; index < std::min(whole.x.size(), whole.y.size()); ++index) {
    if (std::isfinite(whole.x[index]) && std::isfinite(whole.y[index])) order.push_back(index);
  }
  std::ranges::stable_sort(order, {}, [&](size_t index) { return whole.x[index]; });

  ChartFigure::Line line{.name = whole.name, .is_limit = whole.is_limit};
  const auto keep = [&](size_t index) {
    line.x.push_back(whole.x[index]);
    line.y.push_back(whole.y[index]);
  };
  if (order.size() <= most_points) {
    std::ranges::for_each(order, keep);
    return line;
  }
  const std::span<const size_t> inner = std::span(order).subspan(1, order.size() - 2);
  const size_t runs = (most_points - 2) / 2;
  keep(order.front());
  for (size_t run = 0; run < runs; ++run) {
    const size_t start = inner.size() * run / runs;
    const auto points = inner.subspan(start, inner.size() * (run + 1) / runs - start);
    const auto [lowest, highest] = std::ranges::minmax_element(points, {}, [&](size_t at) { return whole.y[at]; });
    keep(*std::min(lowest, highest));
    keep(*std::max(lowest, highest));
  }
  keep(order.back());
  return line;
}

}  // namespace heaproot
