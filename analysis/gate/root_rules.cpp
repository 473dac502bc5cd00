#include <algorithm>

#include "analysis/gate/rules.h"
#include "analysis/gate/sustained.h"

namespace heaproot {
namespace {

/// Many fields that each stay under the limit may add up to a leak. Their noise adds up too, so the sum gets more room.
constexpr Bytes kScatteredFactor = 8;

GrowthRoot sum_of(const std::vector<const GrowthRoot*>& roots, size_t rounds) {
  GrowthRoot sum{.bytes = Series(rounds + 1), .objects = Series(rounds + 1)};
  for (const GrowthRoot* root : roots) {
    for (size_t heap = 0; heap <= rounds; ++heap) {
      sum.bytes[heap] += root->bytes[heap];
      sum.objects[heap] += root->objects[heap];
    }
  }
  return sum;
}

Violation blamed_on_largest(const std::vector<const GrowthRoot*>& roots) {
  if (roots.empty()) return {};
  const GrowthRoot* largest =
      std::ranges::max(roots, {}, [](const GrowthRoot* root) { return change_of(root->bytes); });
  return {.path = largest->path, .root = largest};
}

void add_scattered_growth(Check& check, const std::vector<const GrowthRoot*>& roots, Bytes per_round, size_t rounds) {
  const Bytes limit = std::min(per_round, UINT64_MAX / kScatteredFactor) * kScatteredFactor;
  std::vector<const GrowthRoot*> precise;
  std::vector<const GrowthRoot*> regular;
  std::vector<const GrowthRoot*> on_stacks;
  for (const GrowthRoot* root : roots) {
    if (root->tier == RootTier::Conservative) {
      on_stacks.push_back(root);
    } else if (!root->shape->is_bounded()) {
      precise.push_back(root);
      if (rose_in_each_late_round(root->bytes)) regular.push_back(root);
    }
  }
  // While a large framework warms up, some other field of it grows once in each round.
  Violation scattered = blamed_on_largest(precise);
  if (sustained_growth_of(sum_of(regular, rounds), limit).course != Course::Sustained && rounds > 1)
    scattered.doubt = Doubt::LateJump;
  add_course(check, sum_of(precise, rounds), limit, std::move(scattered));

  // Stale words move a stack's objects from path to path, so that only the sum shows them growing.
  GrowthRoot stacks = sum_of(on_stacks, rounds);
  stacks.tier = RootTier::Conservative;
  if (check.violations.empty() && rounds > 1 && sustained_growth_of(stacks, limit).course == Course::Sustained)
    add_course(check, stacks, limit, blamed_on_largest(on_stacks));
  // The row shows the figures that decided it.
  for (const Violation& found : check.violations)
    std::tie(check.measured, check.budget) = std::pair(found.measured, found.budget);
}

}  // namespace

void add_course(Check& check, const GrowthRoot& root, Bytes per_round, Violation found) {
  const size_t rounds = root.bytes.size() - 1;
  const SustainedGrowth course = sustained_growth_of(root, per_round);
  found.budget = course.threshold;
  found.unit = rounds == 1 ? BudgetUnit::Size : BudgetUnit::SizePerRound;
  found.error = root.error_bytes.value_or(0) / rounds;
  // What has settled is within the budget, whatever its last round added.
  found.measured = course.course == Course::Settled ? std::min(course.measured, static_cast<int64_t>(course.threshold))
                                                    : course.measured;
  if (course.course == Course::LateJump) found.doubt = Doubt::LateJump;
  if (course.course == Course::LevellingOff) found.doubt = Doubt::LevellingOff;
  if (course.course == Course::Restarted) found.doubt = Doubt::Restarted;
  found.is_small_so_far =
      change_of(root.bytes) / static_cast<int64_t>(kOneOffFactor) <= static_cast<int64_t>(per_round);
  if (!found.subject.empty()) check.measured = std::max(check.measured, found.measured);
  add_if_over(check, std::move(found));
}

Check check_sum_of_roots(const Limit& limit, const std::vector<const GrowthRoot*>& roots, Bytes error, size_t rounds) {
  Check check = start_check(limit);
  const GrowthRoot sum = sum_of(roots, rounds);
  const size_t divisor = limit.quantity == Limit::Quantity::GrowthPerRound ? rounds : 1;
  Violation found = blamed_on_largest(roots);
  found.subject = limit.subject;
  check.measured = found.measured = change_of(sum.bytes) / static_cast<int64_t>(divisor);
  found.budget = check.budget;
  found.unit = check.unit;
  found.error = error / divisor;
  add_if_over(check, std::move(found));
  return check;
}

Check check_each_root(const Limit& limit, const std::vector<const GrowthRoot*>& roots, size_t rounds) {
  Check check = start_check(limit);
  const bool sustained = limit.quantity == Limit::Quantity::SustainedGrowth;
  if (sustained && rounds == 1) {
    check.budget = sustained_growth_of({.bytes = {0, 0}}, limit.most).threshold;
    check.unit = BudgetUnit::Size;
  }
  for (const GrowthRoot* root : roots) {
    // What is shown to have a bound does not go on growing, though it counts against a limit on its size.
    if (sustained && root->shape->is_bounded()) continue;
    Violation found{
        root->name, change_of(root->bytes), limit.most, BudgetUnit::Size, root->error_bytes.value_or(0), root->path,
        root};
    if (sustained) {
      add_course(check, *root, limit.most, std::move(found));
    } else {
      check.measured = std::max(check.measured, found.measured);
      add_if_over(check, std::move(found));
    }
  }
  if (sustained && check.violations.empty()) add_scattered_growth(check, roots, limit.most, rounds);
  return check;
}

}  // namespace heaproot
