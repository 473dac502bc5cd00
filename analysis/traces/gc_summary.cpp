#include "analysis/traces/gc_summary.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace heaproot {
namespace {

using traces::Collection;

/// A heap whose live objects stay the same still varies by about this share of its size, through fragmentation.
constexpr double kHeapNoiseShare = 0.05;
/// Two sizes always lie on a line, so they cannot tell a trend from a single step.
constexpr size_t kFewestSizesForCourse = 3;
/// A damaged trace can give any rate. This one still fits in a 64-bit integer.
constexpr double kLargestRate = 1e18;

PauseStatistics pause_statistics(std::vector<traces::Nanoseconds> pauses, traces::Nanoseconds trace_duration) {
  if (pauses.empty()) return {};
  std::ranges::sort(pauses);
  const auto percentile = [&](size_t percent) {
    return traces::to_ms(pauses[(pauses.size() * percent + 99) / 100 - 1]);
  };
  const double total_ms = std::accumulate(pauses.begin(), pauses.end(), 0.0) / 1e6;
  return {.count = pauses.size(),
          .total_ms = total_ms,
          .median_ms = percentile(50),
          .p90_ms = percentile(90),
          .p99_ms = percentile(99),
          .longest_ms = percentile(100),
          .percent_of_trace = trace_duration > 0 ? 100 * total_ms / traces::to_ms(trace_duration) : 0};
}

std::optional<AllocationRate> allocation_rate(const std::optional<traces::AllocatedBytes>& allocated) {
  if (!allocated || allocated->span <= 0) return std::nullopt;
  const double rate = static_cast<double>(allocated->bytes) / traces::to_seconds(allocated->span);
  return AllocationRate{*allocated, static_cast<Bytes>(std::min(rate, kLargestRate))};
}

double least_squares_slope(std::span<const double> x, std::span<const double> y) {
  const double mean = std::accumulate(x.begin(), x.end(), 0.0) / static_cast<double>(x.size());
  double covariance = 0;
  double variance = 0;
  for (size_t index = 0; index < x.size(); ++index) {
    covariance += (x[index] - mean) * y[index];
    variance += (x[index] - mean) * (x[index] - mean);
  }
  return variance > 0 ? covariance / variance : 0;
}

/// Garbage and free space only ever add to a size, so the smallest sizes are the truest. The change along the fitted
/// line counts only if the smallest size of the last third differs from that of the first third in the same way.
FullCollectionSizes::Course course_of(std::span<const double> sizes, double fitted_change) {
  using enum FullCollectionSizes::Course;
  if (sizes.size() < kFewestSizesForCourse) return Unknown;
  const size_t third = sizes.size() / 3;
  const double change_of_minimum = std::ranges::min(sizes.last(third)) - std::ranges::min(sizes.first(third));
  const double noise = kHeapNoiseShare * std::ranges::max(sizes);
  if (std::min(fitted_change, change_of_minimum) > noise) return Growing;
  if (std::max(fitted_change, change_of_minimum) < -noise) return Shrinking;
  return std::max(std::abs(fitted_change), std::abs(change_of_minimum)) > noise ? Varying : Steady;
}

}  // namespace

std::vector<Collection> longest_pauses(std::span<const Collection> collections, Page page) {
  std::vector<size_t> ranking(collections.size());
  std::iota(ranking.begin(), ranking.end(), size_t{0});
  std::ranges::stable_sort(ranking, std::greater(), [&](size_t index) { return collections[index].pause_ms(); });
  const std::span<size_t> chosen = page.of(ranking);
  std::ranges::sort(chosen);
  std::vector<Collection> longest;
  for (const size_t index : chosen) longest.push_back(collections[index]);
  return longest;
}

std::optional<FullCollectionSizes> full_collection_sizes(std::span<const Collection> collections) {
  FullCollectionSizes full;
  std::vector<double> seconds;
  std::vector<double> sizes;
  for (const Collection& one : collections) {
    if (!one.after || !one.is_full()) continue;
    full.last = one.total_after();
    if (full.collections++ == 0) full.first = full.last;
    seconds.push_back(traces::to_seconds(one.start));
    sizes.push_back(static_cast<double>(full.last));
  }
  if (sizes.empty()) return std::nullopt;
  const double slope = least_squares_slope(seconds, sizes);
  if (sizes.size() > 1) full.bytes_per_second = std::llround(std::clamp(slope, -kLargestRate, kLargestRate));
  full.course = course_of(sizes, slope * (seconds.back() - seconds.front()));
  return full;
}

Result<GcSummary> summarize_gc(const TraceInput& input, Page longest, const Work& work) {
  HR_TRY(trace, read_process_trace<traces::GcHistory>(input, work, {.ticks_in_order = false}));
  const traces::GcHistory& history = trace.history;
  GcSummary summary{std::move(trace.subject)};
  for (const Collection& one : history.collections()) {
    if (!one.end) continue;
    summary.collections.push_back(one);
    GenerationPauses& generation = summary.generations[one.generation];
    ++generation.collections;
    generation.total_ms += one.pause_ms();
    generation.longest_ms = std::max(generation.longest_ms, one.pause_ms());
  }
  summary.longest = longest_pauses(summary.collections, longest);
  summary.unfinished = history.collections().size() - summary.collections.size();
  summary.pauses = pause_statistics(history.pauses(), summary.trace.facts.duration);
  summary.allocation = allocation_rate(history.allocated(summary.trace.facts.duration));
  summary.after_full_collections = full_collection_sizes(summary.collections);
  return summary;
}

}  // namespace heaproot
