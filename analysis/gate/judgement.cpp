#include <fmt/core.h>

#include <algorithm>

#include "analysis/gate/rules.h"
#include "base/text.h"

namespace heaproot {
namespace {

/// Each root that changed, under the allowance that covers it or under none. Look-alikes count nowhere.
struct SortedRoots {
  std::vector<const GrowthRoot*> counted;
  std::vector<std::vector<const GrowthRoot*>> allowed;
};

SortedRoots sort_roots(const GrowthDiff& diff, AllowanceMatcher& allowances) {
  SortedRoots sorted;
  sorted.allowed.resize(allowances.uses.size());
  for (const auto* list : {&diff.growth, &diff.shrinkage}) {
    for (const GrowthRoot& root : *list) {
      const std::optional<size_t> allowance = allowances.find(root.path);
      (allowance ? sorted.allowed[*allowance] : sorted.counted).push_back(&root);
      if (!allowance) continue;
      allowances.uses[*allowance].bytes += change_of(root.bytes);
      allowances.uses[*allowance].used |= change_of(root.bytes) > 0;
    }
  }
  return sorted;
}

Bytes error_of(const std::vector<const GrowthRoot*>& roots) {
  Bytes error = 0;
  for (const GrowthRoot* root : roots) error += root->error_bytes.value_or(0);
  return error;
}

/// A field that is null or empty has no owner path, so this may be no mistake.
std::optional<Warning> unmatched_path(const OwnershipTree& tree, const std::string& text) {
  const PathPattern pattern(text);
  for (OwnerPathId owner = 1; owner < tree.paths.size(); ++owner) {
    if (pattern.matches(tree.steps_to(owner))) return std::nullopt;
  }
  std::vector<std::string> fields;
  for (const OwnerStep& step : tree.steps) fields.push_back(step.field.full());
  const std::vector<std::string> nearest = nearest_names(text, fields, 1);
  return Warning{"unmatched_path",
                 fmt::format("nothing is held through '{}', so its limit checks nothing{}", text,
                             nearest.empty() ? "" : "; did you mean " + nearest.front() + "?"),
                 false};
}

Result<Check> check_limit(const Limit& limit, const HeapSeries& series, const SortedRoots& roots,
                          AllowanceMatcher& allowances, Warnings& warnings) {
  if (limit.scope == Limit::Scope::EachRoot) return check_each_root(limit, roots.counted, series.rounds());
  if (limit.scope == Limit::Scope::Type || limit.scope == Limit::Scope::Namespace)
    return check_types(limit, series, allowances);
  if (limit.scope == Limit::Scope::Total) {
    // A sample may count bytes under the wrong root, but its total is exact. Only what is left out of it is in doubt.
    Bytes error = 0;
    for (const GrowthRoot& root : series.diff.look_alikes) error += root.error_bytes.value_or(0);
    for (const auto& allowed : roots.allowed) error += error_of(allowed);
    return check_sum_of_roots(limit, roots.counted, error, series.rounds());
  }
  const PathPattern pattern(limit.subject);
  std::vector<const GrowthRoot*> covered = roots.counted;
  std::erase_if(covered, [&](const GrowthRoot* root) { return !pattern.matches(root->path); });
  if (auto warning = covered.empty() ? unmatched_path(series.tree, limit.subject) : std::nullopt)
    warnings.push_back(*warning);
  return check_sum_of_roots(limit, covered, error_of(covered), series.rounds());
}

void check_allowance(const AllowanceUse& use, const std::vector<const GrowthRoot*>& roots, size_t rounds,
                     Judgement& judgement) {
  const Allowance& allowance = use.allowance;
  if (!use.used) {
    judgement.warnings.push_back(
        {"unused_allowance",
         fmt::format("the allowance for '{}'{} excused nothing; remove it if that growth has been fixed",
                     allowance.path, allowance.line == 0 ? "" : fmt::format(" (line {})", allowance.line)),
         false});
  }
  using enum Limit::Quantity;
  for (const auto& [quantity, most] :
       {std::pair(Growth, allowance.max_growth), {GrowthPerRound, allowance.max_growth_per_round}}) {
    if (!most) continue;
    Check check = check_sum_of_roots({Limit::Scope::Total, quantity, allowance.path, *most, allowance.line}, roots,
                                     error_of(roots), rounds);
    check.rule.insert(0, "allow.");
    check.of_allowance = true;
    judgement.checks.push_back(std::move(check));
  }
}

}  // namespace

Outcome Check::outcome() const {
  Outcome worst = inputs_complete ? Outcome::Pass : Outcome::Inconclusive;
  for (const Violation& found : violations) worst = std::max(worst, found.outcome());
  return worst;
}

bool Judgement::inputs_complete() const { return std::ranges::none_of(warnings, &Warning::partial); }

Outcome Judgement::outcome() const {
  Outcome worst = inputs_complete() ? Outcome::Pass : Outcome::Inconclusive;
  for (const Check& check : checks) worst = std::max(worst, check.outcome());
  return worst;
}

AllowanceMatcher::AllowanceMatcher(const std::vector<Allowance>& allowances) {
  for (const Allowance& allowance : allowances) {
    uses.push_back({allowance});
    patterns_.emplace_back(allowance.path);
  }
}

std::optional<size_t> AllowanceMatcher::find(const RetentionPath& path) const {
  const auto found = std::ranges::find_if(patterns_, [&](const PathPattern& pattern) { return pattern.matches(path); });
  return found == patterns_.end() ? std::nullopt : std::optional<size_t>(found - patterns_.begin());
}

Check start_check(const Limit& limit) {
  const BudgetUnit unit = limit.counts_instances()                    ? BudgetUnit::Instances
                          : limit.quantity == Limit::Quantity::Growth ? BudgetUnit::Size
                                                                      : BudgetUnit::SizePerRound;
  return {limit.key(), limit.subject, limit.line, limit.most, unit};
}

void add_if_over(Check& check, Violation found) {
  const auto budget = static_cast<int64_t>(std::min<uint64_t>(found.budget, INT64_MAX));
  const auto error = static_cast<int64_t>(found.error);
  if (found.measured + error <= budget) return;
  if (found.measured - error <= budget && found.is_certain()) found.doubt = Doubt::WithinSampleError;
  check.violations.push_back(std::move(found));
}

Result<Judgement> judge(const HeapSeries& series, const Budget& budget) {
  Judgement judgement{.warnings = series.warnings};
  if (series.tree.scaled) {
    judgement.warnings.push_back(
        {"scaled_sample", "an input was scaled up from a sample, so none of its figures has an error bound", true});
  }
  AllowanceMatcher allowances(budget.allowances);
  const SortedRoots roots = sort_roots(series.diff, allowances);
  for (const Limit& limit : budget.limits_in_force()) {
    HR_TRY(check, check_limit(limit, series, roots, allowances, judgement.warnings));
    judgement.checks.push_back(std::move(check));
  }
  for (size_t index = 0; index < allowances.uses.size(); ++index)
    check_allowance(allowances.uses[index], roots.allowed[index], series.rounds(), judgement);
  for (Check& check : judgement.checks) {
    check.inputs_complete = judgement.inputs_complete();
    for (Violation& found : check.violations)
      found.doubt = check.inputs_complete ? found.doubt : Doubt::IncompleteInput;
  }
  judgement.allowances = std::move(allowances.uses);
  return judgement;
}

}  // namespace heaproot
