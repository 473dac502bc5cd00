#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/gate/rules.h"
#include "base/text.h"

namespace heaproot {
namespace {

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
  return Warning{"unmatched_path",
                 fmt::format("nothing is held through '{}', so its limit checks nothing{}", text,
                             nearest_field_remark(tree, text)),
                 false};
}

Result<Check> check_limit(const Limit& limit, const HeapSeries& series, const SortedRoots& roots,
                          AllowanceMatcher& allowances, OtherPaths& other_paths, Warnings& warnings) {
  if (limit.resource != Limit::Resource::Managed) return check_process(limit, series, roots);
  if (limit.scope == Limit::Scope::EachRoot) return check_each_root(limit, roots.counted, series.rounds());
  if (limit.scope == Limit::Scope::Type || limit.scope == Limit::Scope::Namespace)
    return check_types(limit, series, allowances);
  if (limit.scope == Limit::Scope::Total) {
    // A sample may count bytes under the wrong root, but its total is exact. Only what is left out of it is in doubt.
    Bytes error = 0;
    for (const GrowthRoot& root : series.diff.look_alikes)
      error += root.shape->is_bounded() ? 0 : root.error_bytes.value_or(0);
    for (const auto& allowed : roots.allowed) error += error_of(allowed);
    return check_sum_of_roots(limit, roots.counted, error, series.rounds());
  }
  const PathPattern pattern(limit.subject);
  std::vector<const GrowthRoot*> covered = roots.counted;
  std::set<const GrowthRoot*> by_other_path;
  for (const GrowthRoot& root :
       names_real_growth(pattern, series) ? std::span<const GrowthRoot>() : largest_roots(series.diff)) {
    if (!other_paths.matching_sources(pattern, root).empty()) by_other_path.insert(&root);
  }
  std::erase_if(covered,
                [&](const GrowthRoot* root) { return !pattern.matches(root->path) && !by_other_path.contains(root); });
  if (auto warning = covered.empty() ? unmatched_path(series.tree, limit.subject) : std::nullopt)
    warnings.push_back(*warning);
  return check_sum_of_roots(limit, covered, error_of(covered), series.rounds());
}

void check_allowance(const Allowance& allowance, bool used, const std::vector<const GrowthRoot*>& roots, size_t rounds,
                     Judgement& judgement) {
  if (!used) {
    judgement.warnings.push_back(
        {"unused_allowance",
         fmt::format("the allowance for '{}'{} excused nothing; remove it if that growth has been fixed",
                     allowance.subject(), allowance.line == 0 ? "" : fmt::format(" (line {})", allowance.line)),
         false});
  }
  for (const auto& [key, member] : kAllowanceLimits) {
    const std::optional<Bytes> most = allowance.*member;
    if (!most) continue;
    const bool is_native = contains(key, "native");
    const Limit limit{
        Limit::Scope::Total, key.ends_with("per_round") ? Limit::Quantity::GrowthPerRound : Limit::Quantity::Growth,
        allowance.subject(), *most,
        allowance.line,      is_native ? Limit::Resource::Native : Limit::Resource::Managed};
    Check check = is_native ? check_native_of_roots(limit, roots, rounds)
                            : check_sum_of_roots(limit, roots, error_of(roots), rounds);
    check.rule.insert(0, "allow.");
    check.of_allowance = true;
    judgement.checks.push_back(std::move(check));
  }
}

/// The default limits, on what the budget has no limit on.
std::vector<Check> find_unjudged(const HeapSeries& series, const Budget& budget, const SortedRoots& roots) {
  constexpr int64_t kLargeGrowth = 1'000'000;
  std::vector<Check> found;
  for (const Limit::Resource resource : kResources) {
    const bool is_managed = resource == Limit::Resource::Managed;
    if (std::ranges::count(budget.limits_in_force(), resource, &Limit::resource) > 0 || (!is_managed && !series.memory))
      continue;
    const Limit limit = default_limit(resource);
    Check check =
        is_managed ? check_each_root(limit, roots.counted, series.rounds()) : check_process(limit, series, roots);
    std::erase_if(check.violations, [&](const Violation& one) {
      const int64_t growth = one.measured * static_cast<int64_t>(series.rounds());
      return one.doubt == Doubt::NotMeasured || growth < (limit.is_count() ? kManyMore : kLargeGrowth);
    });
    if (!check.violations.empty()) found.push_back(std::move(check));
  }
  return found;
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

Check start_check(const Limit& limit) {
  const bool in_all = limit.quantity == Limit::Quantity::Growth;
  const BudgetUnit unit = limit.counts_instances() ? BudgetUnit::Instances
                          : limit.is_count()       ? (in_all ? BudgetUnit::Count : BudgetUnit::CountPerRound)
                                                   : (in_all ? BudgetUnit::Size : BudgetUnit::SizePerRound);
  return {.rule = limit.key(),
          .subject = limit.subject,
          .line = limit.line,
          .budget = limit.most,
          .unit = unit,
          .resource = limit.resource};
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
  AllowanceMatcher allowances(budget.allowances, series);
  OtherPaths other_paths(series.tree);
  const SortedRoots roots = sort_roots(series, allowances, other_paths, judgement.warnings);
  for (const Limit& limit : budget.limits_in_force()) {
    // These are the defaults, which drafts write out. An input without the figures passes on what it has, and says so.
    if (limit.resource != Limit::Resource::Managed && limit.quantity == Limit::Quantity::SustainedGrowth &&
        !series.memory)
      continue;
    HR_TRY(check, check_limit(limit, series, roots, allowances, other_paths, judgement.warnings));
    judgement.checks.push_back(std::move(check));
  }
  for (size_t index = 0; index < allowances.uses.size(); ++index)
    check_allowance(with_joined_limits(index, allowances.uses, roots, series.rounds()), allowances.uses[index].used,
                    roots.allowed[index], series.rounds(), judgement);
  for (Check& check : judgement.checks) {
    check.inputs_complete = judgement.inputs_complete();
    for (Violation& found : check.violations)
      found.doubt = check.inputs_complete ? found.doubt : Doubt::IncompleteInput;
  }
  if (judgement.inputs_complete()) judgement.unjudged = find_unjudged(series, budget, roots);
  judgement.allowances = std::move(allowances.uses);
  return judgement;
}

}  // namespace heaproot
