// Tells growth that goes on from warm-up, plateaus and noise. docs/gate.md states the rule.
#pragma once

#include "heapgraph/diff/growth_diff.h"

namespace heaproot {

enum class Course : uint8_t {
  Settled,
  Sustained,
  /// Much growth, but in the last round alone.
  LateJump,
  /// Still growing, but by far less each round.
  LevellingOff,
};

struct GrowthCourse {
  Course course = Course::Settled;
  /// The figure that decided: bytes a round, or with two heaps the growth.
  int64_t measured = 0;
  /// What that figure was held against.
  Bytes threshold = 0;
};

/// Growth that is not seen to repeat must be this many times the limit for a round.
inline constexpr Bytes kOneOffFactor = 64;

/// By the root's series and its tier.
GrowthCourse course_of(const GrowthRoot& root, Bytes per_round);

}  // namespace heaproot
