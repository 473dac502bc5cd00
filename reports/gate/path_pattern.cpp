#include "reports/gate/path_pattern.h"

#include <fmt/format.h>

#include <algorithm>

#include "dumpreader/base/text.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

/// The field alone, from "static Shop.Cart.s_all" or "[value in Shop.Cart.s_notes]".
std::string_view bare_step(std::string_view step) {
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
    steps_.emplace_back(bare_step(text.substr(start, end - start)));
    start = end + 2;
  }
  known_.resize(steps_.size());
}

bool PathPattern::matches(const std::vector<std::string>& path) const {
  size_t step = 0;
  for (const std::string& label : path) {
    const auto [known, fresh] = known_[step].try_emplace(label);
    if (fresh) known->second = steps_[step].matches(bare_step(label));
    if (known->second && ++step == steps_.size()) return true;
  }
  return false;
}

std::string stable_pattern(const GrowthRoot& root) {
  const bool field_suffices = root.in_application && root.name == root.field;
  std::vector<std::string> steps;
  for (const std::string& label : root.path) {
    const std::string_view bare = bare_step(label);
    const bool is_field = bare == root.field;
    const bool is_start = root.field.empty() && &label == &root.path.front();
    // The framework's other fields are private, and change with its version.
    const bool is_own = !bare.starts_with('[') && contains(bare, ".") && !is_framework_name(without_arguments(bare));
    if (!is_field && !is_start && (field_suffices || !is_own)) continue;
    std::string step = is_numbered(bare) ? without_arguments(bare) : std::string(bare);
    if (is_numbered(bare) && (is_numbered(bare.substr(0, bare.find('<') + 2)) || step.empty())) {
      if (!is_field) continue;
      step = "*" + std::string(bare.substr(bare.rfind('.')));
    }
    if (steps.empty() || steps.back() != step) steps.push_back(std::move(step));
  }
  return steps.empty() ? std::string(bare_step(root.path.front())) : fmt::to_string(fmt::join(steps, " -> "));
}

}  // namespace heaproot
