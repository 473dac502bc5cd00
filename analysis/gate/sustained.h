// The gate's limit on sustained growth: the judge of trends, with what only the gate allows for. Those are a series of
// two heaps, entries that merely vary in size, and stale words on stacks.
#pragma once

#include "heapgraph/diff/growth_diff.h"

namespace heaproot {

struct SustainedGrowth {
  Course course = Course::Settled;
  /// The figure that decided: bytes a round, or with two heaps the growth.
  int64_t measured = 0;
  /// What that figure was held against.
  Bytes threshold = 0;
};

SustainedGrowth sustained_growth_of(const GrowthRoot& root, Bytes per_round);

}  // namespace heaproot
