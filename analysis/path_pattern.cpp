#include "analysis/path_pattern.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "heapgraph/framework/route.h"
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
  // The method whose frame holds a local is no part of the step.
  if (step.starts_with("stack ")) step = step.substr(0, step.find(" in "));
  for (const std::string_view prefix : {"thread static ", "static ", "singleton "}) {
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
    // A route shows these in place of steps, and people paste routes.
    const std::string_view step = without_decoration(text.substr(start, end - start));
    const bool is_placeholder = step == "scope" || step == "root scope" || matches_glob("(* steps)", step);
    if (!is_placeholder || (steps_.empty() && end == text.size())) steps_.emplace_back(step);
    start = end + 2;
  }
  known_.resize(steps_.size());
}

bool PathPattern::step_matches(size_t index, const PathStep& step) const {
  const auto [known, fresh] = known_[index].try_emplace(matched_name_of(step));
  if (fresh) known->second = steps_[index].matches(known->first);
  return known->second;
}

bool PathPattern::matches(const RetentionPath& path) const {
  size_t matched = 0;
  for (size_t index = 0; index < path.size() && matched < size(); ++index) {
    const PathStep& step = path[index];
    // A route names a singleton's field after the singleton, even if a base class declares it.
    const bool of_singleton = index > 0 && path[index - 1].is_service() && step.kind == StepKind::Field;
    const auto matches_as = [&](FieldName field) {
      return step_matches(matched, {StepKind::Field, {}, std::move(field)});
    };
    const bool of_struct = step.kind == StepKind::Content && !step.field.empty();
    if (step_matches(matched, step) || (of_singleton && matches_as({path[index - 1].detail, step.field.name})) ||
        (of_struct && matches_as(step.field)))
      ++matched;
  }
  return matched == size();
}

std::string nearest_field_remark(const OwnershipTree& tree, const std::string& pattern) {
  std::vector<std::string> fields;
  for (const OwnerStep& step : tree.steps) fields.push_back(step.field.full());
  const std::vector<std::string> nearest = nearest_names(pattern, fields, 1);
  return nearest.empty() ? "" : "; did you mean " + nearest.front() + "?";
}

Result<std::vector<OwnerPathId>> paths_ending_in(const OwnershipTree& tree, const std::string& text,
                                                 std::string_view option) {
  const PathPattern pattern(text);
  std::vector<std::optional<PathStep>> ends(tree.steps.size());
  for (StepId id = 1; id < tree.steps.size(); ++id) {
    const OwnerStep& step = tree.steps[id];
    // A handle or a stack is told from others of its kind by the type that it refers to.
    const bool by_type = step.kind == StepKind::Root && !step.is_service() && step.holder != kNoName;
    const PathStep type = type_step(by_type ? tree.types[step.holder].source_name : "");
    if (pattern.ends_in(step) || (by_type && pattern.ends_in(type))) ends[id] = type;
  }
  std::vector<OwnerPathId> found;
  for (OwnerPathId path = 1; path < tree.paths.size(); ++path) {
    const std::optional<PathStep>& type = ends[tree.paths[path].step];
    if (!type) continue;
    RetentionPath steps = tree.steps_to(path);
    if (!type->detail.empty()) steps.push_back(*type);
    if (pattern.matches(steps)) found.push_back(path);
  }
  if (!found.empty()) return found;
  return fail(ErrorCode::Usage,
              fmt::format("{}: nothing is held through '{}'{}", option, text, nearest_field_remark(tree, text)),
              {{"Name a field as `paths` shows it, or an entry of a growth root's `cut`.", ""}});
}

std::string stable_pattern(const GrowthRoot& root) {
  const bool field_suffices = root.in_application && (root.name == root.field.full() || !root.container.empty());
  const RetentionPath route = route_of(root.path);
  std::vector<std::string> names;
  for (const PathStep& step : route) {
    const std::string name = step.field.empty() ? matched_name_of(step) : step.field.full();
    const bool is_field = !root.field.empty() && step.field == root.field;
    const bool is_start = root.field.empty() && step.kind == StepKind::Root;
    // A library's other fields are private, and change with its version.
    const bool is_own = step.in_application ||
                        (&step == &route.back() && root.application_type && name == root.application_type->source_name);
    if (!is_field && !is_start && (field_suffices || !is_own)) continue;
    std::string stable = is_numbered(name) ? without_arguments(name) : name;
    if (is_numbered(name) && (is_numbered(name.substr(0, name.find('<') + 2)) || stable.empty())) {
      if (!is_field) continue;
      stable = "*." + name.substr(name.rfind('.') + 1);
    }
    if (names.empty() || names.back() != stable) names.push_back(std::move(stable));
  }
  return names.empty() ? matched_name_of(root.path.front()) : fmt::to_string(fmt::join(names, " -> "));
}

}  // namespace heaproot
