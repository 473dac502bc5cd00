#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/gate/other_paths.h"
#include "analysis/gate/rules.h"
#include "analysis/page.h"
#include "base/text.h"

namespace heaproot {
namespace {

/// Other ways to a root are looked for only for the largest, since each takes a search of the graph of fields.
constexpr size_t kMostRootsByOtherPaths = 20;

/// Each root that changed, under the allowance that covers it or under none. Pools and literals count nowhere.
struct SortedRoots {
  std::vector<const GrowthRoot*> counted;
  std::vector<std::vector<const GrowthRoot*>> allowed;
  /// For each allowance, the one that its limits are added to: itself, or an earlier one that covers the same root.
  std::vector<size_t> joined_with;
};

std::span<const GrowthRoot> largest_roots(const GrowthDiff& diff) {
  return Page{.limit = kMostRootsByOtherPaths}.of(diff.growth);
}

/// Whether the pattern is on the shown path of a root that grew by more than noise.
bool names_real_growth(const PathPattern& pattern, const HeapSeries& series) {
  return std::ranges::any_of(series.diff.growth, [&](const GrowthRoot& root) {
    return change_of(root.bytes) > static_cast<int64_t>(kDefaultSustainedGrowth * series.rounds()) &&
           pattern.matches(root.path);
  });
}

/// The first allowance that fits is the one that counts, even if it names another finding too.
size_t first_covering(size_t known, const GrowthRoot& root, const AllowanceMatcher& allowances,
                      OtherPaths& other_paths) {
  for (size_t index = 0; index < known; ++index) {
    const PathPattern pattern(allowances.uses[index].allowance.path);
    if (other_paths.hold_the_growth(other_paths.matching_sources(pattern, root), root)) return index;
  }
  return known;
}

/// Returns the allowance for each root that only other paths cover, and fills in `joined_with`.
std::map<const GrowthRoot*, size_t> join_by_other_paths(const HeapSeries& series, AllowanceMatcher& allowances,
                                                        OtherPaths& other_paths, std::vector<size_t>& joined_with) {
  std::map<size_t, PathPattern> unplaced;
  for (size_t index = 0; index < allowances.uses.size(); ++index) {
    joined_with.push_back(index);
    PathPattern pattern(allowances.uses[index].allowance.path);
    if (!names_real_growth(pattern, series)) unplaced.emplace(index, std::move(pattern));
  }
  std::map<const GrowthRoot*, size_t> by_other_path;
  for (const GrowthRoot& root : largest_roots(series.diff)) {
    std::vector<size_t> matching;
    std::set<OwnerPathId> covered;
    for (const auto& [index, pattern] : unplaced) {
      std::set<OwnerPathId> sources = other_paths.matching_sources(pattern, root);
      if (!sources.empty()) matching.push_back(index);
      covered.merge(sources);
    }
    const std::optional<size_t> direct = allowances.find(root.path);
    if (!direct && !other_paths.hold_the_growth(covered, root)) continue;
    if (!direct) by_other_path[&root] = joined_with[first_covering(matching.front(), root, allowances, other_paths)];
    const size_t joint = direct ? *direct : by_other_path[&root];
    for (const size_t index : matching) {
      if (!std::exchange(allowances.uses[index].used, true)) joined_with[index] = joint;
    }
  }
  return by_other_path;
}

SortedRoots sort_roots(const HeapSeries& series, AllowanceMatcher& allowances, OtherPaths& other_paths) {
  const GrowthDiff& diff = series.diff;
  SortedRoots sorted{.allowed = std::vector<std::vector<const GrowthRoot*>>(allowances.uses.size())};
  const std::map<const GrowthRoot*, size_t> by_other_path =
      join_by_other_paths(series, allowances, other_paths, sorted.joined_with);
  for (const auto* list : {&diff.growth, &diff.shrinkage, &diff.look_alikes}) {
    for (const GrowthRoot& root : *list) {
      if (root.shape->is_look_alike() && !root.shape->is_bounded()) continue;
      std::optional<size_t> allowance = allowances.find(root.path);
      if (const auto other = by_other_path.find(&root); !allowance && other != by_other_path.end())
        allowance = other->second;
      (allowance ? sorted.allowed[*allowance] : sorted.counted).push_back(&root);
      if (!allowance) continue;
      allowances.uses[*allowance].bytes += change_of(root.bytes);
      allowances.uses[*allowance].used |= change_of(root.bytes) > 0;
    }
  }
  return sorted;
}

/// The most that the allowance lets the whole series grow.
Bytes total_limit_of(const Allowance& allowance, size_t rounds) {
  const Bytes per_round = std::min(allowance.max_growth_per_round.value_or(UINT64_MAX), UINT64_MAX / rounds);
  return std::min(allowance.max_growth.value_or(UINT64_MAX), per_round * rounds);
}

/// With the limits of the allowances that were joined with it. If one of them has none, there is none.
Allowance with_joined_limits(size_t index, const std::vector<AllowanceUse>& uses, const SortedRoots& roots,
                             size_t rounds) {
  Allowance sum = uses[index].allowance;
  const auto raise = [](std::optional<Bytes>& limit, Bytes more) {
    if (limit) *limit += std::min(more, UINT64_MAX - *limit);
  };
  for (size_t other = 0; other < uses.size(); ++other) {
    if (other == index || roots.joined_with[other] != index) continue;
    const Allowance& joined = uses[other].allowance;
    if (!joined.max_growth && !joined.max_growth_per_round) sum.max_growth = sum.max_growth_per_round = std::nullopt;
    raise(sum.max_growth, total_limit_of(joined, rounds));
    raise(sum.max_growth_per_round, total_limit_of(joined, rounds) / rounds);
  }
  return sum;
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
  return Warning{"unmatched_path",
                 fmt::format("nothing is held through '{}', so its limit checks nothing{}", text,
                             nearest_field_remark(tree, text)),
                 false};
}

Result<Check> check_limit(const Limit& limit, const HeapSeries& series, const SortedRoots& roots,
                          AllowanceMatcher& allowances, OtherPaths& other_paths, Warnings& warnings) {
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
  OtherPaths other_paths(series.tree);
  const SortedRoots roots = sort_roots(series, allowances, other_paths);
  for (const Limit& limit : budget.limits_in_force()) {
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
  judgement.allowances = std::move(allowances.uses);
  return judgement;
}

}  // namespace heaproot
