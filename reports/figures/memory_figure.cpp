#include "reports/figures/memory_figure.h"

#include "reports/native/account_view.h"

namespace heaproot {

ChartFigure memory_figure(const MemoryGrowth& memory) {
  ChartFigure chart{.title = "What the process's memory is", .x_title = "Snapshot", .stacked = true};
  for (size_t part = 0; part < kMemoryPartCount; ++part) {
    ChartFigure::Line& line =
        chart.lines.emplace_back(ChartFigure::Line{std::string(part_text(static_cast<MemoryPart>(part)))});
    for (const MemoryAccount& account : memory.accounts) {
      line.x.push_back(static_cast<double>(line.x.size() + 1));
      line.y.push_back(static_cast<double>(account.parts[part]));
    }
  }
  return chart;
}

}  // namespace heaproot
