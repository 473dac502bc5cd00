#include "analysis/triage/inspections/object_tally.h"

#include <fmt/core.h>

#include "base/text.h"

namespace heaproot {

std::vector<std::string> commonest(const std::map<std::string, ObjectTally>& tallies) {
  const auto sorted = largest_first(tallies, &ObjectTally::count);
  std::vector<std::string> lines;
  for (const auto& [name, tally] : sorted) {
    if (lines.size() == kMostExamples || tally.count * kSmallestPartInEvidence < sorted.front().second.count) break;
    lines.push_back(fmt::format("{} {}", format_count(tally.count), name));
  }
  return lines;
}

}  // namespace heaproot
