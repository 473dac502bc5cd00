#include <fmt/core.h>

#include "base/text.h"
#include "reports/triage/inspections/inspections.h"

namespace heaproot {

std::vector<std::string> commonest(const std::map<std::string, Crowd>& crowds) {
  const auto sorted = largest_first(crowds, &Crowd::count);
  std::vector<std::string> lines;
  for (const auto& [name, crowd] : sorted) {
    if (lines.size() == kMostExamples || crowd.count * 100 < sorted.front().second.count) break;
    lines.push_back(fmt::format("{} {}", format_count(crowd.count), name));
  }
  return lines;
}

}  // namespace heaproot
