// Prints the HTML page of a report that has every kind of part, for the tests in a browser.
// With an argument, that is part of every text of the report.
#include <cmath>
#include <iostream>

#include "reports/render/render.h"

namespace heaproot {
namespace {

/// A deep stack of calls, and beside it many that are too narrow to see.
TreeFigure flame_graph(const std::string& extra) {
  TreeFigure tree{"Samples" + extra, Unit::Count, {{0, "All" + extra, 10'000, {}, "note" + extra}}};
  tree.nodes.push_back({0, "Worker.Run" + extra, 3000});
  for (uint32_t index = 0; index < 3000; ++index) tree.nodes.push_back({1, "Leaf" + std::to_string(index) + extra, 1});
  for (uint32_t depth = 0; depth < 60; ++depth) {
    const uint32_t parent = depth == 0 ? 0 : static_cast<uint32_t>(tree.nodes.size() - 1);
    tree.nodes.push_back({parent, "Frame" + std::to_string(depth) + extra, 6000.0 - 80 * depth});
  }
  return tree;
}

ChartFigure pauses(const std::string& extra) {
  ChartFigure chart{"Pauses" + extra, "Time" + extra, Unit::Seconds, Unit::Milliseconds, true};
  chart.lines = {{"Gen 0" + extra}, {"Gen 2" + extra, {100, 250.5, 400}, {40, 95, 60}}, {"Empty"}};
  for (int index = 0; index < 50'000; ++index) {
    chart.lines[0].x.push_back(index / 100.0);
    chart.lines[0].y.push_back(4 + std::sin(index / 2000.0) * 2 + std::sin(index * 1.7));
  }
  return chart;
}

Report awkward_report(const std::string& extra) {
  Report report{.command = "triage" + extra, .summary = "An event holds 16.0 MB." + extra};
  report.verdict = {Verdict::Tone::Bad, "Leak" + extra};
  report.add_warnings(
      {{"truncated" + extra, "The file ends early." + extra, true, {{"Again." + extra, "cp" + extra}}}});
  const Item held{
      "critical  16.0 MB" + extra,
      "Shop.Feed.Changed" + extra,
      "event" + extra,
      {"static Feed.Changed" + extra, "[handler]", "Session" + extra},
      {"Remove the handlers." + extra},
      {{"static Program.s_registry" + extra, "Registry._all", "[value]"}, {"strong handle", "Timer._state"}}};
  const Table table{{{"Name" + extra, Table::Content::Name}, {"Size"}, {"Count"}, {"Share"}, {"Time"}, {"Change"}},
                    {{"b10" + extra, "1.2 MB", "999", "9%", "1.5 s", "-3.0 MB"},
                     {"b9", "900 B", "1,000,000", "<1%", "20 ms", "+1.0 KB"},
                     {"a", "3.0 GB", "1,200", "54%", "2 min", "~+2.0 MB"},
                     {"  d", "999.9 KB", "7", "1%", "300 us", "-12 B"},
                     {"c", "", "", "", "", ""}}};
  report.blocks = {
      ItemList{.items = {held, {"warning", "Timers", "4,000 are running"}, {"info", "Strings", "few repeat"}}},
      Paragraph{"Sizes" + extra + ":"}, Paragraph{"A paragraph." + extra}, table};
  report.figures = {flame_graph(extra), pauses(extra), TreeFigure{"Nothing"},
                    TreeFigure{"Zero", Unit::Size, {{0, "Top", 0, 0}}},
                    ChartFigure{.title = "One point", .lines = {{"Only", {1}, {0}}}}};
  return report;
}

}  // namespace
}  // namespace heaproot

int main(int argc, char** argv) {
  std::cout << heaproot::render_html(heaproot::awkward_report(argc > 1 ? argv[1] : ""));
}
