#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "heapgraph/dominators/dominator_tree.h"
#include "reports/figures/cut.h"
#include "reports/figures/dominator_figure.h"
#include "reports/figures/growth_figures.h"
#include "reports/queries/growth_root_view.h"
#include "reports/render/render.h"
#include "tests/support/graph_sketch.h"

namespace heaproot::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

/// What each node has that none of its children has.
std::vector<double> own_values(const TreeFigure& tree) {
  std::vector<double> own;
  for (const TreeFigure::Node& node : tree.nodes) {
    own.push_back(node.value);
    if (own.size() == 1) continue;
    EXPECT_LT(node.parent, own.size() - 1);
    own.at(node.parent) -= node.value;
  }
  return own;
}

const TreeFigure::Node& node_named(const TreeFigure& tree, const std::string& name) {
  return tree.nodes.at(std::ranges::find(tree.nodes, name, &TreeFigure::Node::name) - tree.nodes.begin());
}

TreeFigure random_tree(std::mt19937& random, uint32_t size) {
  TreeFigure tree;
  const uint32_t reach = 1 + static_cast<uint32_t>(random() % size);
  for (uint32_t index = 0; index < size; ++index) {
    const auto parent = static_cast<uint32_t>(index == 0 ? 0 : index - 1 - random() % std::min(index, reach));
    tree.nodes.push_back({parent, std::to_string(index), static_cast<double>(random() % 50)});
  }
  for (uint32_t index = size - 1; index > 0; --index)
    tree.nodes[tree.nodes[index].parent].value += tree.nodes[index].value;
  return tree;
}

TEST(Figures, CuttingATreeTwiceKeepsEverySumAndCount) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const TreeFigure whole = random_tree(random, 1 + static_cast<uint32_t>(random() % 200));
    const size_t most = 2 + random() % 60;
    const TreeFigure cut = cut_tree(cut_tree(whole, 2 * most), most);
    EXPECT_LE(cut.nodes.size(), most);
    EXPECT_GE(cut.nodes.size() + 3, std::min(most, whole.nodes.size()));

    const std::vector<double> before = own_values(whole);
    const std::vector<double> after = own_values(cut);
    const auto children = [](const TreeFigure& tree, size_t parent) {
      uint64_t count = 0;
      for (const TreeFigure::Node& node : std::span(tree.nodes).subspan(1))
        count += node.parent == parent ? std::max<uint64_t>(node.rest_of, 1) : 0;
      return count;
    };
    for (size_t index = 0; index < cut.nodes.size(); ++index) {
      if (cut.nodes[index].rest_of > 0) continue;
      const size_t original = std::stoul(cut.nodes[index].name);
      EXPECT_EQ(after[index], before[original]);
      EXPECT_EQ(children(cut, index), children(whole, original));
    }
  }
}

TEST(Figures, ThinningALineKeepsItsEndsAndSpikes) {
  ChartFigure::Line whole{"pauses", {NAN, 5}, {1, INFINITY}};
  for (int index = 9999; index >= 0; --index) {
    whole.x.push_back(index);
    whole.y.push_back(index % 2);
  }
  whole.y[1234] = 99;
  whole.y[7001] = -99;
  const ChartFigure::Line cut = cut_line(whole, 100);
  ASSERT_EQ(cut.x.size(), 100);
  EXPECT_TRUE(std::ranges::is_sorted(cut.x));
  EXPECT_EQ(std::pair(cut.x.front(), cut.x.back()), std::pair(0.0, 9999.0));
  EXPECT_EQ(std::pair(std::ranges::min(cut.y), std::ranges::max(cut.y)), std::pair(-99.0, 99.0));
}

TEST(Figures, SmallLeakSurvivesAmongThousandsOfLargerFields) {
  const auto load = [](size_t position) -> Result<HeapGraph> {
    GraphSketch heap;
    for (size_t index = 0; index < 2 * kMostFigureNodes; ++index)
      heap.add_static(fmt::format("App.Tables.s_{}", index), heap.add("App.Table", 100'000));
    const NodeId log = heap.add_list(heap.add_items("App.Entry", 10 + 10 * position));
    heap.add_static("App.Log.s_entries", log);
    heap.add_static("App.Zoom.s_recent", log);
    return heap.build();
  };
  const OwnershipTree tree = assign_graphs(3, load);
  const GrowthDiff diff = diff_ownership(tree, {});
  const TreeFigure figure = ownership_figure(tree);
  constexpr double kStep = 10 * (24 + 1000 + 8);
  EXPECT_LE(figure.nodes.size(), kMostFigureNodes);
  EXPECT_EQ(figure.nodes.front().value, diff.live_bytes.back());
  EXPECT_EQ(own_values(figure).front(), 0);
  EXPECT_EQ(node_named(figure, "static Log.s_entries").change, 2 * kStep);
  EXPECT_EQ(node_named(figure, "[element]: Entry").note, "10 -> 30 objects, App.Entry");
  EXPECT_GT(figure.nodes.back().rest_of, kMostFigureNodes);

  const ChartFigure chart = series_figure(diff);
  ASSERT_EQ(chart.lines.size(), 2);
  EXPECT_EQ(chart.lines[1].name, "App.Log.s_entries");
  EXPECT_THAT(chart.lines[1].x, ElementsAre(1, 2, 3));
  EXPECT_THAT(chart.lines[1].y, ElementsAre(0, kStep, 2 * kStep));
  EXPECT_THAT(growth_root_item(diff.growth.at(0), 0, {}).other_paths, ElementsAre(ElementsAre("static Zoom.s_recent")));
}

TEST(Figures, DominatorsAddUpToTheLiveHeap) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const HeapGraph graph = random_graph(random, 60);
    const DominatorTree tree(graph);
    const TreeFigure figure = dominator_figure(graph, tree);
    const std::vector<double> own = own_values(figure);
    EXPECT_EQ(figure.nodes.front().value, tree.live_bytes()) << seed;
    EXPECT_EQ(own.front(), 0) << seed;
    EXPECT_GE(std::ranges::min(own), 0) << seed;
  }
}

TEST(Html, PageStaysSmallWhateverTheFiguresHold) {
  TreeFigure tree{"Wide", Unit::Size, {{0, "Top", 1e12}}};
  for (uint32_t index = 0; index < 12'000; ++index)
    tree.nodes.push_back({0, std::to_string(index) + std::string(310, '<'), 1e6 + index, 1e5 / 3,
                          std::to_string(index) + std::string(310, 'm')});
  ChartFigure chart{.lines = {{"Long"}}};
  for (int index = 0; index < 200'000; ++index) {
    chart.lines[0].x.push_back(index / 7.0);
    chart.lines[0].y.push_back(std::sin(index));
  }
  const std::string page = render_html({.figures = {tree, chart}});
  EXPECT_LT(page.size(), 5'000'000);
  EXPECT_THAT(page, HasSubstr("of 200,000 points are drawn"));
}

TEST(Html, SurvivesMalformedParts) {
  Report report{.summary = "Once."};
  report.blocks = {Paragraph{"Once."}, Paragraph{}, Table{{{"A"}, {"B"}}, {{}, {"1", "2", "3"}}},
                   ItemList{.items = {{}, {.path = {"T"}, .other_paths = {{}}}}}};
  report.figures = {TreeFigure{.nodes = {{7, "Top", NAN}, {9, "Orphan", INFINITY, NAN}}},
                    ChartFigure{.lines = {{"Ragged", {1, 2, NAN}, {5}}}}};
  const std::string page = render_html(report);
  EXPECT_EQ(page.find("Once."), page.rfind("Once."));
  EXPECT_THAT(page, HasSubstr(R"("nodes":[[0,0,1,0,null,0,1],[0,2,1,0,0,0,1]])"));
  EXPECT_THAT(page, HasSubstr(R"("x":[1],"y":[5])"));
  EXPECT_THAT(page, Not(HasSubstr("Partial answer")));
}

}  // namespace
}  // namespace heaproot::testing
