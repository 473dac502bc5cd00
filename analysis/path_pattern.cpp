#include "analysis/path_pattern.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "heapgraph/names.h"
#include "heapgraph/step_labels.h"

namespace heaproot {
namespace {

/// People paste steps from the output into a budget. This is the field alone, from "static Shop.Cart.s_all" or "[value
/// in Shop.Cart.s_notes]".
std::string_view without_decoration(std::string_view step) {
  step.remove_prefix(std::min(step.find_first_not_of(' '), step.size()));
  step = step.substr(0, step.find_last_not_of(' ') + 1);
  if (constexpr std::string_view kWeak = "[value in "; step.starts_with(kWeak))
    return step.substr(kWeak.size(), step.size() - kWeak.size() - 1);
  if (constexpr std::string_view kRepeated = " (repeated)"; step.ends_with(kRepeated))
    step.remove_suffix(kRepeated.size());
  for (const std::string_view prefix : {"thread static ", "static "}) {
    if (step.starts_with(prefix)) step.remove_prefix(prefix.size());
  }
  return step;
}

/// Anonymous types, other types of the compiler's, and tokens that stand in for missing names.
bool is_numbered(std::string_view step) {
  return contains(step, "<>") || contains(step, "+<") || step.starts_with('<') || contains(step, "!0x");
}

}  // namespace

PathPattern::PathPattern(std::string_view text) {
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find("->", start), text.size());
    steps_.emplace_back(without_decoration(text.substr(start, end - start)));
    start = end + 2;
  }
  known_.resize(steps_.size());
}

bool PathPattern::matches(const RetentionPath& path) const {
  size_t matched = 0;
  for (const PathStep& step : path) {
    const auto [known, fresh] = known_[matched].try_emplace(matched_name_of(step));
    if (fresh) known->second = steps_[matched].matches(known->first);
    if (known->second && ++matched == steps_.size()) return true;
  }
  return false;
}

std::string stable_pattern(const GrowthRoot& root) {
  const bool field_suffices = root.in_application && root.name == root.field.full();
  std::vector<std::string> names;
  for (const PathStep& step : root.path) {
    const std::string name = matched_name_of(step);
    const bool is_content = step.kind == StepKind::Content;
    const bool is_field = !is_content && !root.field.empty() && step.field == root.field;
    const bool is_start = root.field.empty() && step.kind == StepKind::Root;
    // The framework's other fields are private, and change with its version.
    const bool is_own = !is_content && contains(name, ".") && !is_framework_name(without_arguments(name));
    if (!is_field && !is_start && (field_suffices || !is_own)) continue;
    std::string stable = is_numbered(name) ? without_arguments(name) : name;
    if (is_numbered(name) && (is_numbered(name.substr(0, name.find('<') + 2)) || stable.empty())) {
      if (!is_field) continue;
      stable = "*" + name.substr(name.rfind('.'));
    }
    if (names.empty() || names.back() != stable) names.push_back(std::move(stable));
  }
  return names.empty() ? matched_name_of(root.path.front()) : fmt::to_string(fmt::join(names, " -> "));
}

}  // namespace heaproot
