#include <fmt/format.h>

#include <algorithm>

#include "reports/render/html/markup.h"

namespace heaproot::html {

std::string markup_of(const TimelineFigure& timeline, const Linker& /*linker*/) {
  double longest = 1e-6;
  for (const TimelineFigure::Lane& lane : timeline.lanes) {
    if (!lane.spans.empty()) longest = std::max(longest, lane.spans.back().end_ms);
  }
  std::string legend;
  for (size_t kind = 0; kind < timeline.kinds.size(); ++kind)
    legend += element("span", fmt::format("series-{}", kind), text(timeline.kinds[kind]));
  std::string lanes;
  for (const TimelineFigure::Lane& lane : timeline.lanes) {
    std::string bars;
    double start = 0;
    for (const auto& [kind, end] : lane.spans) {
      bars += fmt::format(R"(<rect class="series-{}" x="{:.3f}%" width="{:.3f}%" height="100%">{}</rect>)", kind,
                          100 * start / longest, 100 * (end - start) / longest,
                          element("title", "", text(fmt::format("{:.2f} ms {}", end - start, timeline.kinds[kind]))));
      start = end;
    }
    lanes += element("code", "", text(lane.name)) + "<svg role=\"img\"" + attribute("aria-label", lane.name) + ">" +
             bars + "</svg>";
  }
  return element("figure", "timeline",
                 element("figcaption", "", element("h2", "", text(timeline.title))) + element("p", "", legend) + lanes);
}

}  // namespace heaproot::html
