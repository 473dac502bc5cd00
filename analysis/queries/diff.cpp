#include "analysis/queries/diff.h"

#include "analysis/heaps/series.h"

namespace heaproot {
namespace {

/// Any process that runs has dozens of fields that change by less than these, and none of them is worth a look.
constexpr Bytes kSmallestChange = 1000;
constexpr double kSmallestShareOfGrowth = 0.005;

}  // namespace

Result<DiffAnswer> diff_heaps(const DiffQuery& query, const AnalysisOptions& options) {
  HR_TRY(series, load_series(query.inputs, options));
  GrowthDiff diff = diff_ownership(series.tree, {query.page.end(), query.smallest.value_or(kSmallestChange),
                                                 query.smallest ? 0 : kSmallestShareOfGrowth});
  for (std::vector<GrowthRoot>* list : {&diff.growth, &diff.shrinkage, &diff.look_alikes}) {
    const std::span<GrowthRoot> before_page = Page{0, query.page.offset}.of(*list);
    for (const GrowthRoot& root : before_page) diff.remainder_bytes += change_of(root.bytes);
    diff.remainder_fields += before_page.size();
    list->erase(list->begin(), list->begin() + std::ssize(before_page));
  }
  return DiffAnswer{query.inputs, std::move(series.tree), std::move(diff), std::move(series.warnings)};
}

}  // namespace heaproot
