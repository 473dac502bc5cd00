#include "analysis/queries/diff.h"

#include <fmt/core.h>

#include "analysis/heaps/series.h"
#include "base/text.h"

namespace heaproot {
namespace {

/// Any process that runs has dozens of fields that change by less than these, and none of them is worth a look.
constexpr Bytes kSmallestChange = 1000;
constexpr double kSmallestShareOfGrowth = 0.005;
/// The default share admits no more roots than this. The heap is marked once for about every twenty of them.
constexpr size_t kMostCutsInDiff = 200;

Warning uncertain_growth(std::span<const GrowthRoot> roots) {
  const GrowthRoot& first = roots.front();
  return {"uncertain_growth",
          fmt::format("the sample is too coarse to tell whether {} grew, so that is left out; the largest is {}, with "
                      "{} to within {}",
                      format_count(roots.size(), "field"), first.name, format_bytes_change(first.growth()),
                      format_bytes(first.error_bytes.value_or(0))),
          false,
          {{"Compare snapshots that were made without --sample.", ""}}};
}

}  // namespace

Result<DiffAnswer> diff_heaps(const DiffQuery& query, const AnalysisOptions& options) {
  const DiffOptions wanted{.limit = query.page.end(),
                           .smallest = query.smallest.value_or(kSmallestChange),
                           .smallest_share = query.smallest ? 0 : kSmallestShareOfGrowth,
                           .most_cuts = kMostCutsInDiff,
                           .drops_uncertain = true};
  HR_TRY(series, load_series(query.inputs, wanted, options, {}, query.visit_last));
  GrowthDiff& diff = series.diff;
  if (!diff.uncertain.empty()) series.warnings.push_back(uncertain_growth(diff.uncertain));
  for (std::vector<GrowthRoot>* list : {&diff.growth, &diff.shrinkage, &diff.look_alikes}) {
    const std::span<GrowthRoot> before_page = Page{0, query.page.offset}.of(*list);
    for (const GrowthRoot& root : before_page) diff.remainder_bytes += change_of(root.bytes);
    diff.remainder_fields += before_page.size();
    list->erase(list->begin(), list->begin() + std::ssize(before_page));
  }
  return DiffAnswer{query.inputs, std::move(series.tree),  std::move(diff), std::move(series.warnings),
                    series.rules, std::move(series.memory)};
}

}  // namespace heaproot
