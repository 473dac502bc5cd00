#include "analysis/heaps/series_warnings.h"

#include <fmt/core.h>

namespace heaproot {
namespace {

/// Whether some thread that both have has allocated less in `second`, and none more.
bool runs_backwards(const RuntimeFacts& first, const RuntimeFacts& second) {
  bool fell = false;
  for (const auto& [thread, bytes] : first.allocated_by_thread) {
    const auto later = second.allocated_by_thread.find(thread);
    if (later == second.allocated_by_thread.end()) continue;
    if (later->second > bytes) return false;
    fell = fell || later->second < bytes;
  }
  return fell;
}

}  // namespace

Warnings series_warnings(const std::vector<std::string>& names, const std::vector<ProcessFacts>& facts) {
  Warnings warnings;
  for (size_t index = 1; index < facts.size(); ++index) {
    const std::optional<RuntimeFacts>& first = facts[index - 1].runtime;
    const std::optional<RuntimeFacts>& second = facts[index].runtime;
    if (!first || !second || first->program.empty() || second->program.empty()) continue;
    if (first->program != second->program) {
      warnings.push_back(
          {"different_programs",
           fmt::format("{} is of {}, but {} is of {}", names[index - 1], first->program, names[index], second->program),
           false});
    } else if (facts[index - 1].pid == facts[index].pid && runs_backwards(*first, *second)) {
      warnings.push_back(
          {"wrong_order",
           fmt::format("{} seems to have been taken before {}; give the oldest first", names[index], names[index - 1]),
           false});
    }
  }
  return warnings;
}

}  // namespace heaproot
