#include "reports/gate/sustained.h"

#include <algorithm>
#include <span>

namespace heaproot {
namespace {

using Rises = std::vector<int64_t>;

Rises rises_of(const Series& series) {
  Rises rises;
  for (size_t index = 1; index < series.size(); ++index)
    rises.push_back(static_cast<int64_t>(series[index] - series[index - 1]));
  return rises;
}

/// The later half of the rounds, and at least two.
std::span<const int64_t> later_half(const Rises& rises) {
  return std::span(rises).last(std::max<size_t>((rises.size() + 1) / 2, 2));
}

/// By how much each round passed the highest figure before it, so that what wobbles adds nothing.
Rises records_of(const Series& series) {
  Series highest = series;
  for (size_t index = 1; index < highest.size(); ++index) highest[index] = std::max(highest[index], highest[index - 1]);
  return rises_of(highest);
}

/// What most of the later rounds added at least: one jump does not move it. 0 unless the last one added too.
int64_t typical_late_rise(const Series& series) {
  const Rises records = records_of(series);
  Rises late(later_half(records).begin(), later_half(records).end());
  std::ranges::sort(late);
  const int64_t typical = late[(late.size() - 1) / 2];
  const bool gives_back = -std::ranges::min(later_half(rises_of(series))) >= typical;
  return records.back() == 0 || gives_back ? 0 : typical;
}

/// Stale words come and go, and each holds a few objects. What a local variable gathers is many, in every round.
bool may_be_stale_words(const GrowthRoot& root, const Rises& rises) {
  constexpr int64_t kMany = 100;
  const bool many = change_of(root.objects) >= kMany || (!root.entries.empty() && change_of(root.entries) >= kMany);
  return root.tier == RootTier::Conservative && (!many || std::ranges::min(rises) < 0);
}

/// Each of the last two rounds or more rose by at most three quarters of the one before.
bool is_slowing(const Rises& rises) {
  const size_t count = std::min(later_half(rises).size() + 1, rises.size());
  const auto tail = std::span(rises).last(count);
  return count >= 3 && std::ranges::adjacent_find(
                           tail, [](int64_t earlier, int64_t later) { return later > earlier / 4 * 3; }) == tail.end();
}

/// It never falls, and rises anew in the later half after a pause, as an array that doubles or a leak in batches does.
bool is_staircase(const Rises& rises, int64_t step) {
  const auto rose = [&](int64_t rise) { return rise > step; };
  if (std::ranges::any_of(rises, [&](int64_t rise) { return rose(-rise); })) return false;
  const auto pause =
      std::find_if(std::ranges::find_if(rises, rose), rises.end(), [&](int64_t rise) { return rise < step / 4; });
  return std::any_of(std::max(pause, rises.end() - std::ssize(later_half(rises))), rises.end(), rose);
}

}  // namespace

GrowthCourse course_of(const GrowthRoot& root, Bytes per_round) {
  const Series& bytes = root.bytes;
  const Series& entries = root.entries;
  per_round = std::min<Bytes>(per_round, INT64_MAX / kOneOffFactor);
  const auto limit = static_cast<int64_t>(per_round);
  const auto one_off = static_cast<int64_t>(per_round * kOneOffFactor);
  const int64_t growth = change_of(bytes);
  if (bytes.size() == 2)
    return {growth > one_off ? Course::Sustained : Course::Settled, growth, per_round * kOneOffFactor};

  const Rises rises = rises_of(bytes);
  const int64_t mean = growth / std::ssize(rises);
  const int64_t late = typical_late_rise(bytes);
  const bool counted = !entries.empty();
  // As many objects as before, whose sizes vary by a few percent.
  const bool is_noise = change_of(root.objects) <= 0 && (!counted || change_of(entries) <= 0) &&
                        growth < static_cast<int64_t>(bytes.front() / 20);
  if (growth <= 0 || is_noise || (growth <= one_off && may_be_stale_words(root, rises)))
    return {Course::Settled, std::min<int64_t>(mean, 0), per_round};

  if (late > limit && is_slowing(rises)) {
    return {rises.back() <= std::max(std::ranges::max(rises) / 10, limit) ? Course::Settled : Course::LevellingOff,
            rises.back(), per_round};
  }
  // A round in which it all but stopped ends a cache's filling.
  if (late > limit && rises.back() > late / 10) return {Course::Sustained, late, per_round};
  // A collection with spare capacity fills without growing.
  if (counted && mean > limit) {
    const Rises added = rises_of(entries);
    if (typical_late_rise(entries) > 0 && !is_slowing(added) &&
        added.back() * 10 * std::ssize(added) > change_of(entries))
      return {Course::Sustained, mean, per_round};
  }
  if (mean > limit && is_staircase(rises, std::max(one_off / 4, growth / 20)))
    return {Course::Sustained, mean, per_round};
  if (records_of(bytes).back() > one_off) return {Course::LateJump, rises.back(), per_round};
  return {Course::Settled, std::clamp<int64_t>(std::min(late, rises.back()), 0, limit), per_round};
}

}  // namespace heaproot
