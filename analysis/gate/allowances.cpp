#include "analysis/gate/allowances.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/page.h"

namespace heaproot {
namespace {

constexpr size_t kMostRootsByOtherPaths = 20;

/// The allowance of each root that is not on its path.
using IndirectCover = std::map<const GrowthRoot*, size_t>;

bool is_real_growth(const GrowthRoot& root, size_t rounds) {
  return root.change() > static_cast<int64_t>(kDefaultSustainedGrowth * rounds);
}

/// The first allowance that fits is the one that counts, even if it names another finding too.
size_t first_covering(size_t known, const GrowthRoot& root, const AllowanceMatcher& allowances,
                      OtherPaths& other_paths) {
  for (size_t index = 0; index < known; ++index) {
    if (other_paths.hold_the_growth(other_paths.matching_sources(allowances.pattern(index), root), root)) return index;
  }
  return known;
}

IndirectCover join_by_other_paths(const HeapSeries& series, std::span<const size_t> unplaced,
                                  AllowanceMatcher& allowances, OtherPaths& other_paths,
                                  std::vector<size_t>& joined_with) {
  IndirectCover cover;
  for (const GrowthRoot& root : largest_roots(series.diff)) {
    std::vector<size_t> matching;
    std::set<OwnerPathId> covered;
    for (const size_t index : unplaced) {
      std::set<OwnerPathId> sources = other_paths.matching_sources(allowances.pattern(index), root);
      if (!sources.empty()) matching.push_back(index);
      covered.merge(sources);
    }
    const std::optional<size_t> direct = allowances.find(root);
    if (!direct && !other_paths.hold_the_growth(covered, root)) continue;
    if (!direct) cover[&root] = joined_with[first_covering(matching.front(), root, allowances, other_paths)];
    const size_t joint = direct ? *direct : cover[&root];
    for (const size_t index : matching) {
      if (!std::exchange(allowances.uses[index].used, true)) joined_with[index] = joint;
    }
  }
  return cover;
}

/// An allowance for a bystander covers one finding at most, and only up to a limit, so it cannot hide a second leak.
void join_bystander(size_t index, const HeapSeries& series, AllowanceMatcher& allowances, OtherPaths& other_paths,
                    IndirectCover& cover, std::vector<size_t>& joined_with, Warnings& warnings) {
  AllowanceUse& use = allowances.uses[index];
  if (!use.allowance.max_growth && !use.allowance.max_growth_per_round) return;
  const bool has_other_root = std::ranges::any_of(cover, [&](const auto& entry) {
    return entry.second == joined_with[index] && is_real_growth(*entry.first, series.rounds());
  });
  if (has_other_root || joined_with[index] != index) return;
  for (const GrowthRoot& root : largest_roots(series.diff)) {
    if (!is_real_growth(root, series.rounds()) || allowances.find(root) ||
        !other_paths.passes_near(allowances.pattern(index), root))
      continue;
    joined_with[index] = cover.try_emplace(&root, index).first->second;
    use.used = true;
    warnings.push_back({"indirect_allowance",
                        fmt::format("the allowance for '{}' names a field that only leads to {}, and is taken to mean "
                                    "that; change its path to '{}'",
                                    use.allowance.path, root.name, stable_pattern(root)),
                        false});
    return;
  }
}

/// The most that the allowance lets the whole series grow.
Bytes total_limit_of(const Allowance& allowance, size_t rounds) {
  const Bytes per_round = std::min(allowance.max_growth_per_round.value_or(UINT64_MAX), UINT64_MAX / rounds);
  return std::min(allowance.max_growth.value_or(UINT64_MAX), per_round * rounds);
}

}  // namespace

AllowanceMatcher::AllowanceMatcher(const std::vector<Allowance>& allowances, const HeapSeries& series)
    : tree_(series.tree) {
  for (const Allowance& allowance : allowances) {
    uses.push_back({allowance});
    patterns_.emplace_back(allowance.subject());
    signed_paths_.emplace_back();
    for (const GrowthRoot& root : series.diff.growth) {
      if (root.signature == allowance.signature) signed_paths_.back().push_back(root.blamed);
    }
  }
}

std::optional<size_t> AllowanceMatcher::find(const GrowthRoot& root) const {
  for (size_t index = 0; index < uses.size(); ++index) {
    if (uses[index].allowance.signature == root.signature || patterns_[index].matches(root.path)) return index;
  }
  return std::nullopt;
}

std::optional<size_t> AllowanceMatcher::find(OwnerPathId owner, const RetentionPath& path) const {
  const auto holds_it = [&](OwnerPathId blamed) { return tree_.is_within(owner, blamed); };
  for (size_t index = 0; index < uses.size(); ++index) {
    if (patterns_[index].matches(path) || std::ranges::any_of(signed_paths_[index], holds_it)) return index;
  }
  return std::nullopt;
}

std::span<const GrowthRoot> largest_roots(const GrowthDiff& diff) {
  return Page{.limit = kMostRootsByOtherPaths}.of(diff.growth);
}

bool names_real_growth(const PathPattern& pattern, const HeapSeries& series) {
  return std::ranges::any_of(series.diff.growth, [&](const GrowthRoot& root) {
    return is_real_growth(root, series.rounds()) && pattern.matches(root.path);
  });
}

SortedRoots sort_roots(const HeapSeries& series, AllowanceMatcher& allowances, OtherPaths& other_paths,
                       Warnings& warnings) {
  const GrowthDiff& diff = series.diff;
  SortedRoots sorted{.allowed = std::vector<std::vector<const GrowthRoot*>>(allowances.uses.size())};
  std::vector<size_t> unplaced;
  for (size_t index = 0; index < allowances.uses.size(); ++index) {
    sorted.joined_with.push_back(index);
    if (allowances.uses[index].allowance.signature.empty() && !names_real_growth(allowances.pattern(index), series))
      unplaced.push_back(index);
  }
  IndirectCover cover = join_by_other_paths(series, unplaced, allowances, other_paths, sorted.joined_with);
  for (const size_t index : unplaced)
    join_bystander(index, series, allowances, other_paths, cover, sorted.joined_with, warnings);

  for (const auto* list : {&diff.growth, &diff.shrinkage, &diff.look_alikes}) {
    for (const GrowthRoot& root : *list) {
      if (root.shape->is_look_alike() && !root.shape->is_bounded()) continue;
      std::optional<size_t> allowance = allowances.find(root);
      if (const auto other = cover.find(&root); !allowance && other != cover.end()) allowance = other->second;
      (allowance ? sorted.allowed[*allowance] : sorted.counted).push_back(&root);
      if (!allowance) continue;
      allowances.uses[*allowance].bytes += change_of(root.bytes);
      allowances.uses[*allowance].native += root.native_change();
      allowances.uses[*allowance].used |= change_of(root.bytes) > 0 || root.native_change() > 0;
    }
  }
  return sorted;
}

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

}  // namespace heaproot
