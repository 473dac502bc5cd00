#include "heapgraph/diff/bounded_growth.h"

#include <algorithm>
#include <cmath>

#include "heapgraph/framework/native_wrappers.h"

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
/// The largest of many entries of bounded size hardly differs from one set of them to the next.
constexpr double kLargestEntryShare = 0.5;

/// A label is for the whole finding, so nearly all of its change must be in the entries or the buffer.
constexpr double kLeastShareLabelled = 0.9;
/// Entries that are this much larger than those in the first heap may be growing themselves.
constexpr double kMostEntryGrowth = 1.25;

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
  if (rose_in_each_round(root.bytes) && root.bytes.size() >= kFewestHeapsOfSureTrend) return false;
  // The spread of native sizes is not known.
  if (root.is_mostly_native()) return false;
  return std::ranges::any_of(members, [&](OwnerPathId id) {
    const OwnerPath& path = tree.paths[id];
    const auto count = static_cast<double>(path.measures.front().direct_objects);
    if (count < kFewestEntries || multiplied_share(ends_of(path, &Measure::direct_objects)) > kSameCountShare)
      return false;
    // Entries that vary say nothing about growth beside them.
    if (std::abs(static_cast<double>(change_of(blame.subtree_bytes[id]))) <
        kLeastShareLabelled * std::abs(static_cast<double>(change_of(root.bytes))))
      return false;
    const TypeShare& share =
        *std::ranges::max_element(path.types, {}, [](const TypeShare& type) { return type.bytes[0]; });
    // If the entries themselves grew, the largest did too, by about as much as the mean or more.
    const auto mean_change =
        static_cast<double>(change_of(root.bytes)) / static_cast<double>(std::max<uint64_t>(share.count[1], 1));
    if (mean_change > 0 && static_cast<double>(change_of(share.largest)) > mean_change * kLargestEntryShare)
      return false;
    const auto [narrower, wider] = std::minmax({spread_of(share, 0), spread_of(share, 1)});
    const double chance = std::min(kChanceErrors * narrower * std::sqrt(2 / count), kLargestTurnoverShare);
    return wider <= kWidestSpread && std::abs(static_cast<double>(change_of(root.bytes))) <=
                                         chance * static_cast<double>(blame.subtree_bytes[id][0]);
  });
}

std::optional<FixedCapacity> fixed_capacity_of(const OwnershipTree& tree, const Blame& blame, OwnerPathId accumulation,
                                               const GrowthRoot& root) {
  const OwnerPath& array = tree.paths[accumulation];
  const NameId type = array.main_type();
  if (!tree.step_of(accumulation).is_readonly || type == kNoName || tree.types[type].element_size == 0)
    return std::nullopt;
  // With more holders there are more arrays. In triage, the first heap is empty and says nothing.
  const Measure& last = array.measures.back();
  const auto is_same = [&](const Measure& one) { return one.bytes == last.bytes && one.objects == last.objects; };
  const BeforeAfter bytes = blame.subtree_bytes[accumulation];
  if (!std::ranges::all_of(array.measures, is_same) || root.entries.empty() || change_of(root.entries) <= 0 ||
      static_cast<double>(change_of(bytes)) < kLeastShareLabelled * static_cast<double>(root.change()))
    return std::nullopt;
  // A slot may start a chain of any length, as the bucket of a hash table does.
  if (std::ranges::any_of(array.children, [&](OwnerPathId child) { return tree.paths[child].chain_step != 0; }))
    return std::nullopt;

  const auto entry_size = [&](size_t end, uint64_t entries) {
    return static_cast<double>(bytes[end] - last.bytes) / static_cast<double>(entries);
  };
  const double size = entry_size(1, root.entries.back());
  if (root.entries.front() > 0 && size > kMostEntryGrowth * entry_size(0, root.entries.front())) return std::nullopt;
  const uint64_t slots = (last.bytes - last.objects * tree.types[type].base_size) / tree.types[type].element_size;
  return FixedCapacity{slots, last.bytes + static_cast<Bytes>(size * static_cast<double>(slots))};
}

bool is_filling_native_cache(const OwnershipTree& tree, std::span<const OwnerPathId> members, const GrowthRoot& root) {
  // A pool opens a few more connections under load. A leak of them goes on.
  constexpr int64_t kMostMoreOwners = 16;
  if (root.native_change() <= 0 || rose_in_each_late_round(root.objects)) return false;
  int64_t cached = 0;
  int64_t more_owners = 0;
  for (const OwnerPathId member : members) {
    for (const TypeShare& share : tree.paths[member].types) {
      if (share.native[1] == 0 || share.native[1] > share.count[1] * native_cache_size(tree.types[share.type].name))
        continue;
      cached += change_of(share.native);
      more_owners += change_of(share.count);
    }
  }
  return more_owners <= kMostMoreOwners &&
         static_cast<double>(cached) >= kLeastShareLabelled * static_cast<double>(root.native_change());
}

}  // namespace heaproot
