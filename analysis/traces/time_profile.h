// Where the threads of a process spent their time, going by the profiler's samples.
#pragma once

#include <optional>
#include <vector>

#include "analysis/page.h"
#include "analysis/traces/process_trace.h"
#include "analysis/traces/stack_profile.h"

namespace heaproot {

struct TimeProfileQuery {
  /// Count the samples of threads that wait or run native code too.
  bool wall_clock = false;
  std::optional<uint64_t> thread;
  Page methods;
};

struct ProfiledThread {
  uint64_t id = 0;
  /// Those that found it in managed code.
  uint64_t cpu_samples = 0;
  uint64_t wall_samples = 0;
};

struct MethodSamples {
  FrameId frame = 0;
  /// The samples in which it is the innermost frame.
  uint64_t self = 0;
  /// The samples that have it anywhere. A recursive method counts once in each.
  uint64_t total = 0;
};

struct TimeProfile {
  TraceSubject trace;
  bool wall_clock = false;
  /// The time that one sample stands for.
  double interval_ms = 0;
  uint64_t cpu_samples = 0;
  uint64_t wall_samples = 0;
  std::vector<ProfiledThread> threads;
  FrameNames names;
  /// Of the kind of samples that was asked for, as are the methods.
  WeightedStacks stacks;
  /// The page of the ranking by `self`, and then by `total`.
  std::vector<MethodSamples> methods;
  /// The first of the whole ranking. Nothing if there are no samples of that kind.
  std::optional<MethodSamples> hottest;

  uint64_t samples() const { return wall_clock ? wall_samples : cpu_samples; }
  double ms(uint64_t sample_count) const { return static_cast<double>(sample_count) * interval_ms; }
};

/// Fails if the process has samples, but none of `query.thread`.
Result<TimeProfile> profile_time(const TraceInput& input, const TimeProfileQuery& query, const Work& work);

}  // namespace heaproot
