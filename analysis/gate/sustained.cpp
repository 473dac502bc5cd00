#include "analysis/gate/sustained.h"

#include <algorithm>

namespace heaproot {
namespace {

/// The entries of a cache that turns over differ in size, which moves its total up and down by a few percent.
constexpr uint64_t kSizeNoiseOneIn = 20;
/// Each stale word on a stack holds a few objects. A local variable that gathers them holds more than this.
constexpr int64_t kManyObjectsOnStacks = 100;
constexpr int64_t kStaleBuffersFactor = 8;

bool is_size_noise(const GrowthRoot& root) {
  const bool no_more = change_of(root.objects) <= 0 && (root.entries.empty() || change_of(root.entries) <= 0);
  return no_more && !rose_in_each_round(root.bytes) &&
         change_of(root.bytes) < static_cast<int64_t>(root.bytes.front() / kSizeNoiseOneIn);
}

/// Stale words come and go, so what they hold is little, or falls at some point.
bool may_be_stale_words(const GrowthRoot& root) {
  const bool many = change_of(root.objects) >= kManyObjectsOnStacks ||
                    (!root.entries.empty() && change_of(root.entries) >= kManyObjectsOnStacks);
  return root.tier == RootTier::Conservative && (!many || !std::ranges::is_sorted(root.bytes));
}

}  // namespace

SustainedGrowth sustained_growth_of(const GrowthRoot& root, Bytes per_round) {
  per_round = std::min<Bytes>(per_round, INT64_MAX / kOneOffFactor);
  const Bytes one_off = per_round * kOneOffFactor;
  const int64_t growth = change_of(root.bytes);
  const bool beyond_one_off = growth > static_cast<int64_t>(one_off);
  if (root.bytes.size() == 2) return {beyond_one_off ? Course::Sustained : Course::Settled, growth, one_off};

  // The buffers of requests that have ended are large, and ever more pool threads have a stale word for one.
  const bool may_be_buffers = root.shape == &shapes::kInFlight && change_of(root.objects) > 0 &&
                              growth / kStaleBuffersFactor <= static_cast<int64_t>(one_off);
  if (growth > 0 && (is_size_noise(root) || ((!beyond_one_off || may_be_buffers) && may_be_stale_words(root))))
    return {Course::Settled, 0, per_round};
  const GrowthCourse judged = judge_course(root.bytes, root.entries, per_round);
  return {judged.course, judged.per_round, per_round};
}

}  // namespace heaproot
