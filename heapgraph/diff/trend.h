// The one judge of trends: does a figure that was measured in a series of heaps go on growing? `diff` and the gate
// both ask it, so they cannot disagree. A round is the time from one heap to the next. docs/trends.md has the rules.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "base/units.h"

namespace heaproot {

/// A figure in each heap.
using Series = std::vector<uint64_t>;

inline int64_t change_of(const Series& series) { return static_cast<int64_t>(series.back() - series.front()); }

inline bool rose_in_each_round(std::span<const uint64_t> series) {
  return std::ranges::adjacent_find(series, std::greater_equal()) == series.end();
}

/// In each of the last three rounds, or in all if there are fewer.
inline bool rose_in_each_late_round(std::span<const uint64_t> series) {
  constexpr size_t kLateHeaps = 4;
  return rose_in_each_round(series.last(std::min(series.size(), kLateHeaps)));
}

/// Bytes a round that a sound program may add to one field, with each round: a few strings of a log or a metric.
inline constexpr Bytes kDefaultSustainedGrowth = 4000;

/// Growth that is not seen to repeat counts only from this many times the limit for a round, since one array that
/// doubles or one lazy cache easily takes that much once.
inline constexpr Bytes kOneOffFactor = 64;

enum class Course : uint8_t {
  Settled,
  Sustained,
  /// Much growth in the last round alone, or some in the last few but not in each.
  LateJump,
  /// Still growing, but by far less each round.
  LevellingOff,
  /// It grew with each round, lost that at once, and grows again, as when its owner is replaced.
  Restarted,
};

struct GrowthCourse {
  Course course = Course::Settled;
  /// The bytes a round that decided.
  int64_t per_round = 0;
};

/// For three heaps or more. Growth of up to `limit` bytes a round counts as none. `entries` are those of the
/// collection that holds the bytes, and may be empty.
GrowthCourse judge_course(const Series& bytes, const Series& entries, Bytes limit);

/// The course in one word, for when nobody has given a limit.
enum class Trend : uint8_t {
  /// Two heaps cannot tell.
  Unknown,
  Steady,
  Plateau,
  Irregular,
};

/// Steady if the course is sustained by the default limit, or by a finer one that suits small growth. A plateau only
/// if it is settled by both.
Trend trend_of(const Series& bytes, const Series& entries = {});
/// The spelling in JSON.
std::string_view trend_name(Trend trend);

}  // namespace heaproot
