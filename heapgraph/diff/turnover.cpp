#include "heapgraph/diff/turnover.h"

#include <algorithm>
#include <cmath>

namespace heaproot {
namespace {

/// With fewer entries, their sizes say too little about the spread.
constexpr double kFewestEntries = 20;
/// The number of entries counts as the same within this share, which allows for those being added and removed.
constexpr double kSameCountShare = 0.01;
/// In standard errors of the total. Chance passes this about once in two thousand times.
constexpr double kChanceErrors = 3.5;
/// However much the entries vary, a larger change is reported.
constexpr double kLargestTurnoverShare = 0.15;
/// Of the standard deviation to the mean. Beyond it a few entries outweigh the rest, and one of those may be the leak.
constexpr double kWidestSpread = 1.5;
/// Two rises in a row are too often chance to overrule the rest.
constexpr size_t kFewestHeapsOfSureTrend = 4;

/// The standard deviation of the objects' sizes, over their mean.
double spread_of(const TypeShare& share, size_t end) {
  const auto bytes = static_cast<double>(share.bytes[end]);
  if (bytes == 0) return 0;
  return std::sqrt(
      std::max(share.squared_sizes[end] * static_cast<double>(share.count[end]) / (bytes * bytes) - 1, 0.0));
}

}  // namespace

bool is_turnover(const OwnershipTree& tree, const Blame& blame, std::span<const OwnerPathId> members,
                 const GrowthRoot& root) {
  if (root.trend == Trend::Steady && root.bytes.size() >= kFewestHeapsOfSureTrend) return false;
  return std::ranges::any_of(members, [&](OwnerPathId id) {
    const OwnerPath& path = tree.paths[id];
    const auto count = static_cast<double>(path.measures.front().direct_objects);
    if (count < kFewestEntries || multiplied_share(ends_of(path, &Measure::direct_objects)) > kSameCountShare)
      return false;
    const TypeShare& share =
        *std::ranges::max_element(path.types, {}, [](const TypeShare& type) { return type.bytes[0]; });
    const auto [narrower, wider] = std::minmax({spread_of(share, 0), spread_of(share, 1)});
    const double chance = std::min(kChanceErrors * narrower * std::sqrt(2 / count), kLargestTurnoverShare);
    return wider <= kWidestSpread && std::abs(static_cast<double>(change_of(root.bytes))) <=
                                         chance * static_cast<double>(blame.subtree_bytes[id][0]);
  });
}

}  // namespace heaproot
