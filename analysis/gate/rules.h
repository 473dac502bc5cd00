// The families of limits, for `judge`.
#pragma once

#include "analysis/gate/allowances.h"

namespace heaproot {

/// A check with no violation yet.
Check start_check(const Limit& limit);

/// Adds `found` to `check` if it is over the budget, or would be at the far end of its error bound.
void add_if_over(Check& check, Violation found);

/// `roots` are those that the limit covers.
Check check_sum_of_roots(const Limit& limit, const std::vector<const GrowthRoot*>& roots, Bytes error, size_t rounds);
Check check_each_root(const Limit& limit, const std::vector<const GrowthRoot*>& roots, size_t rounds);

/// Judges the course of `root.bytes`, and adds `found` to `check` if it goes on growing by more than `per_round`.
void add_course(Check& check, const GrowthRoot& root, Bytes per_round, Violation found);

/// For a limit on native memory, threads or assemblies.
Check check_process(const Limit& limit, const HeapSeries& series, const SortedRoots& roots);
/// For an allowance's limit on what its `roots` hold.
Check check_native_of_roots(const Limit& limit, const std::vector<const GrowthRoot*>& roots, size_t rounds);

/// For a limit on a type or a namespace.
Result<Check> check_types(const Limit& limit, const HeapSeries& series, AllowanceMatcher& allowances);

}  // namespace heaproot
