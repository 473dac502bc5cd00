// Which growth roots each allowance of a budget covers. docs/gate.md has the rules.
#pragma once

#include "analysis/gate/judgement.h"
#include "analysis/gate/other_paths.h"

namespace heaproot {

/// Finds the allowance that covers a path, and keeps account of what each has covered.
class AllowanceMatcher {
 public:
  AllowanceMatcher(const std::vector<Allowance>& allowances, const HeapSeries& series);

  /// The first allowance that matches.
  std::optional<size_t> find(const GrowthRoot& root) const;
  /// The same for the objects of `owner`, to which `path` leads.
  std::optional<size_t> find(OwnerPathId owner, const RetentionPath& path) const;
  const PathPattern& pattern(size_t index) const { return patterns_[index]; }

  std::vector<AllowanceUse> uses;

 private:
  const OwnershipTree& tree_;
  std::vector<PathPattern> patterns_;
  /// For each allowance, the blamed paths of the growth roots that have its signature.
  std::vector<std::vector<OwnerPathId>> signed_paths_;
};

/// Each root that changed, under the allowance that covers it or under none. Pools and literals count nowhere.
struct SortedRoots {
  std::vector<const GrowthRoot*> counted;
  std::vector<std::vector<const GrowthRoot*>> allowed;
  /// For each allowance, the one that its limits are added to: itself, or an earlier one that covers the same root.
  std::vector<size_t> joined_with;
};

SortedRoots sort_roots(const HeapSeries& series, AllowanceMatcher& allowances, OtherPaths& other_paths,
                       Warnings& warnings);

/// With the limits of the allowances that were joined with it. If one of them has none, there is none.
Allowance with_joined_limits(size_t index, const std::vector<AllowanceUse>& uses, const SortedRoots& roots,
                             size_t rounds);

/// Those for which other ways are looked for, since each takes a search of the graph of fields.
std::span<const GrowthRoot> largest_roots(const GrowthDiff& diff);

/// Whether the pattern is on the shown path of a root that grew by more than noise.
bool names_real_growth(const PathPattern& pattern, const HeapSeries& series);

}  // namespace heaproot
