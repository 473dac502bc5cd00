#include "heapgraph/diff/trend.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>

namespace heaproot {
namespace {

/// A rise of under a tenth of the usual one means that the growth has all but stopped, as a full cache's does.
constexpr int64_t kStoppedOneIn = 10;
/// A cache that is filling adds less with each round, because ever more of its keys are known. A leak's rounds differ
/// too, but seldom does each fall to three quarters of the one before.
constexpr int64_t kSlowingQuarters = 3;
/// Two rises that slow down are as often chance as not.
constexpr size_t kFewestSlowingRises = 3;
/// A stair is at least a twentieth of all growth and a quarter of a one-off, so that ripples are none.
constexpr int64_t kStairOneInGrowth = 20;
constexpr int64_t kStairOneInOneOff = 4;
/// A round between two stairs rises by less than a quarter of one.
constexpr int64_t kPauseOneInStair = 4;
/// The finer limit, as a part of all growth: the entries of a full cache differ in size by about this much in all.
constexpr int64_t kFineLimitOneIn = 1000;
/// What falls by a quarter of its growth in one round is no plateau, however it ends.
constexpr int64_t kLargeFallOneIn = 4;
/// Two even rises before a fall and two after it are a pattern. Those of a queue that comes and goes are uneven.
constexpr ptrdiff_t kFewestRisesAroundRestart = 2;
constexpr int64_t kEvenRisesOneIn = 2;
constexpr ptrdiff_t kDependableQuarters = 3;
/// The rounds in which a cache filled are no evidence for the far smaller ups and downs of its entries afterwards.
constexpr int64_t kAlikeFactor = 4;
constexpr int64_t kFewestLateEntries = 10;

using Rises = std::vector<int64_t>;

Rises rises_of(const Series& series) {
  Rises rises;
  for (size_t index = 1; index < series.size(); ++index)
    rises.push_back(static_cast<int64_t>(series[index] - series[index - 1]));
  return rises;
}

/// The later half of the rounds, and at least two. The earlier ones may be warm-up.
std::span<const int64_t> later_half(const Rises& rises) {
  return std::span(rises).last(std::max<size_t>((rises.size() + 1) / 2, 2));
}

/// By how much each round passed the highest figure before it, so that what goes up and down adds nothing.
Rises new_highs_of(const Series& series) {
  Series highest = series;
  for (size_t index = 1; index < highest.size(); ++index) highest[index] = std::max(highest[index], highest[index - 1]);
  return rises_of(highest);
}

/// What most of the later rounds added at least: one jump does not move it. 0 if the last round set no new high, or
/// if one of them lost as much again.
int64_t typical_late_rise(const Series& series) {
  const Rises new_highs = new_highs_of(series);
  Rises late(later_half(new_highs).begin(), later_half(new_highs).end());
  std::ranges::sort(late);
  const int64_t typical = late[(late.size() - 1) / 2];
  const bool lost_again = -std::ranges::min(later_half(rises_of(series))) >= typical;
  return new_highs.back() == 0 || lost_again ? 0 : typical;
}

/// Something that only goes up and down, as a queue does, sets new highs in two of the last three rounds about one time
/// in ten. In all three, or in three quarters of all rounds, it hardly ever does.
bool rises_dependably(const Series& series, int64_t limit) {
  const Rises new_highs = new_highs_of(series);
  const auto rose = [&](int64_t rise) { return rise > limit; };
  const int64_t late = typical_late_rise(series);
  const auto rose_alike = [&](int64_t rise) { return rose(rise) && rise / kAlikeFactor <= late; };
  return std::ranges::all_of(later_half(new_highs), rose) ||
         std::ranges::count_if(new_highs, rose_alike) * 4 >= std::ssize(new_highs) * kDependableQuarters;
}

bool rises_evenly(const Series& series) {
  const int64_t late = typical_late_rise(series);
  return late > 0 && std::ranges::min(later_half(new_highs_of(series))) > late / kAlikeFactor;
}

/// It filled quickly and now gains an entry or two a round, as a cache does just below its size limit.
bool is_topping_up(const Series& entries) {
  const Rises added = new_highs_of(entries);
  const int64_t lately = std::reduce(later_half(added).begin(), later_half(added).end());
  return lately > 0 && lately < kFewestLateEntries && std::ranges::max(added) > lately * 2;
}

bool is_slowing(const Rises& rises) {
  const auto tail = std::span(rises).last(std::min(later_half(rises).size() + 1, rises.size()));
  const auto keeps_up = [](int64_t earlier, int64_t later) { return later > earlier / 4 * kSlowingQuarters; };
  return tail.size() >= kFewestSlowingRises && std::ranges::adjacent_find(tail, keeps_up) == tail.end();
}

/// A collection with spare capacity gains entries without growing.
bool is_still_filling(const Series& entries) {
  const Rises added = rises_of(entries);
  return typical_late_rise(entries) > 0 && rises_dependably(entries, 0) && !is_slowing(added) &&
         added.back() * kStoppedOneIn * std::ssize(added) > change_of(entries);
}

/// It never falls, and rises anew in the later half after a pause, as an array that doubles or a leak in batches does.
bool is_staircase(const Rises& rises, int64_t stair) {
  const auto is_stair = [&](int64_t rise) { return rise > stair; };
  if (std::ranges::any_of(rises, [&](int64_t rise) { return is_stair(-rise); })) return false;
  const auto pause = std::find_if(std::ranges::find_if(rises, is_stair), rises.end(),
                                  [&](int64_t rise) { return rise < stair / kPauseOneInStair; });
  return std::any_of(std::max(pause, rises.end() - std::ssize(later_half(rises))), rises.end(), is_stair);
}

/// The rise of the slowest round, if all rose by more than `limit` but for one fall, with enough rounds on each side.
std::optional<int64_t> rise_around_restart(const Rises& rises, int64_t limit) {
  const auto fall = std::ranges::min_element(rises);
  if (*fall >= 0 || std::min(fall - rises.begin(), rises.end() - fall - 1) < kFewestRisesAroundRestart)
    return std::nullopt;
  Rises others(rises.begin(), fall);
  others.insert(others.end(), fall + 1, rises.end());
  const auto [slowest, fastest] = std::ranges::minmax(others);
  const bool is_even = slowest > limit && slowest * kEvenRisesOneIn >= fastest;
  return is_even && -*fall >= slowest ? std::optional(slowest) : std::nullopt;
}

}  // namespace

GrowthCourse judge_course(const Series& bytes, const Series& entries, Bytes limit) {
  const auto most = static_cast<int64_t>(std::min<Bytes>(limit, INT64_MAX / kOneOffFactor));
  const int64_t one_off = most * static_cast<int64_t>(kOneOffFactor);
  const Rises rises = rises_of(bytes);
  const int64_t growth = change_of(bytes);
  const int64_t mean = growth / std::ssize(rises);
  const int64_t late = typical_late_rise(bytes);
  if (const auto rise = late <= most ? rise_around_restart(rises, one_off / kStairOneInOneOff) : std::nullopt)
    return {Course::Restarted, *rise};
  if (growth <= 0) return {Course::Settled, mean};

  if (late > most && is_slowing(rises)) {
    const bool stopped = rises.back() <= std::max(std::ranges::max(rises) / kStoppedOneIn, most);
    return {stopped ? Course::Settled : Course::LevellingOff, rises.back()};
  }
  const bool rose_late = late > most && rises.back() > late / kStoppedOneIn;
  // Work in flight and code that is compiled late come in a few small bursts. Only more rounds tell them from a leak.
  const bool is_sure = (growth > one_off || rises_evenly(bytes) || (!entries.empty() && rises_evenly(entries))) &&
                       (entries.empty() || late > one_off || !is_topping_up(entries));
  const Course rising = is_sure ? Course::Sustained : Course::LateJump;
  if (rose_late && rises_dependably(bytes, most / kPauseOneInStair)) return {rising, late};
  if (mean > most && !entries.empty() && is_still_filling(entries)) return {rising, mean};
  if (mean > most && is_staircase(rises, std::max(one_off / kStairOneInOneOff, growth / kStairOneInGrowth)))
    return {rising, mean};
  if (rose_late) return {Course::LateJump, late};
  if (new_highs_of(bytes).back() > one_off) return {Course::LateJump, rises.back()};
  return {Course::Settled, std::clamp<int64_t>(std::min(late, rises.back()), 0, most)};
}

Trend trend_of(const Series& bytes, const Series& entries) {
  if (bytes.size() < 3) return Trend::Unknown;
  const int64_t growth = change_of(bytes);
  if (growth <= 0) return Trend::Irregular;
  const Bytes fine_limit = std::min<Bytes>(growth / kFineLimitOneIn, kDefaultSustainedGrowth);
  for (const Bytes limit : {kDefaultSustainedGrowth, fine_limit}) {
    const Course course = judge_course(bytes, entries, limit).course;
    if (course != Course::Settled) return course == Course::Sustained ? Trend::Steady : Trend::Irregular;
  }
  const bool falls = -std::ranges::min(later_half(rises_of(bytes))) > growth / kLargeFallOneIn;
  return falls ? Trend::Irregular : Trend::Plateau;
}

std::string_view trend_name(Trend trend) {
  switch (trend) {
    case Trend::Steady: return "steady";
    case Trend::Plateau: return "plateau";
    case Trend::Irregular: return "irregular";
    case Trend::Unknown: break;
  }
  return "unknown";
}

}  // namespace heaproot
