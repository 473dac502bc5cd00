#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/gate/rules.h"
#include "base/text.h"

namespace heaproot {
namespace {

/// A collection doubles its array, so another run may see twice the growth of this one.
constexpr Bytes kHeadroomFactor = 2;

/// Rounded up to two digits, and to at least a kilobyte.
Bytes with_headroom(Bytes measured) {
  Bytes unit = 1000;
  while (kHeadroomFactor * measured / unit >= 100) unit *= 10;
  return (kHeadroomFactor * measured / unit + 1) * unit;
}

/// The roots that make limits on growth fail, in the order of their growth.
std::set<const GrowthRoot*> roots_at_fault(const Judgement& judgement) {
  std::set<const GrowthRoot*> roots;
  for (const Check& check : judgement.checks) {
    if (check.unit == BudgetUnit::Instances || check.of_allowance) continue;
    for (const Violation& found : check.violations) {
      if (found.root != nullptr && (change_of(found.root->bytes) > 0 || found.root->native_change() > 0))
        roots.insert(found.root);
    }
  }
  return roots;
}

/// No path leads to lost blocks, threads or assemblies, so no allowance can admit them.
void raise_limits_on_process(const Judgement& judgement, Budget& budget) {
  for (const Check& check : judgement.checks) {
    for (const Violation& found : check.violations) {
      if (!found.note) continue;
      budget.limits = budget.limits_in_force();
      Limit& limit = *std::ranges::find(budget.limits, check.rule, &Limit::key);
      const auto measured = static_cast<uint64_t>(found.measured);
      limit.most = std::max(limit.most, limit.is_count() ? kHeadroomFactor * measured : with_headroom(measured));
    }
  }
}

}  // namespace

Result<Budget> draft_budget(const HeapSeries& series, Budget budget) {
  const size_t given = budget.allowances.size();
  // A limit on a sum names only its largest root, so it takes several passes.
  for (size_t before = SIZE_MAX; std::exchange(before, budget.allowances.size()) != budget.allowances.size();) {
    HR_TRY(judgement, judge(series, budget));
    for (const GrowthRoot* root : roots_at_fault(judgement)) {
      const std::string path = stable_pattern(*root);
      if (std::ranges::count(budget.allowances, path, &Allowance::path) == 0) budget.allowances.push_back({path});
    }
  }
  HR_TRY(judgement, judge(series, budget));
  for (size_t index = given; index < budget.allowances.size(); ++index) {
    const auto per_round =
        static_cast<Bytes>(std::max<int64_t>(judgement.allowances[index].bytes, 0)) / series.rounds();
    budget.allowances[index].max_growth_per_round = with_headroom(per_round);
    const auto native = static_cast<Bytes>(std::max<int64_t>(judgement.allowances[index].native, 0)) / series.rounds();
    if (native > 0) budget.allowances[index].max_native_growth_per_round = with_headroom(native);
    budget.allowances[index].reason =
        fmt::format("Known growth: {} a round when this budget was drafted", format_bytes(per_round + native));
  }
  raise_limits_on_process(judgement, budget);
  return budget;
}

}  // namespace heaproot
