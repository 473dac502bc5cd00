#include "analysis/traces/time_profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/shell.h"
#include "traces/thread_samples.h"

namespace heaproot {
namespace {

void add_profiled_thread(uint64_t id, const traces::ThreadSamples::Thread& thread, const traces::StackTable& table,
                         TimeProfile& profile) {
  uint64_t in_managed_code = 0;
  for (const auto& [state, count] : thread.samples_by_state) {
    if (state.in_managed_code) in_managed_code += count;
    if (state.in_managed_code || profile.wall_clock)
      profile.stacks[profile.names.resolve(table, state.stack)] += {count, count};
  }
  profile.cpu_samples += in_managed_code;
  profile.wall_samples += thread.samples;
  profile.threads.push_back({id, in_managed_code, thread.samples});
}

std::vector<MethodSamples> rank_methods(const TimeProfile& profile) {
  std::vector<MethodSamples> methods(profile.names.size());
  // By frame, the last stack that was added to its total.
  std::vector<const Weight*> last_counted(methods.size());
  for (const auto& [frames, weight] : profile.stacks) {
    methods[frames.back()].self += weight.samples;
    for (const FrameId frame : frames) {
      methods[frame].frame = frame;
      if (std::exchange(last_counted[frame], &weight) != &weight) methods[frame].total += weight.samples;
    }
  }
  std::ranges::stable_sort(methods, std::greater(),
                           [](const MethodSamples& one) { return std::pair(one.self, one.total); });
  return methods;
}

}  // namespace

Result<TimeProfile> profile_time(const TraceInput& input, const TimeProfileQuery& query, const Work& work) {
  HR_TRY(trace, read_process_trace<traces::ThreadSamples>(input, work, {.kernel_samples = true}));
  const traces::ThreadSamples& samples = trace.history;
  if (query.thread && trace.subject.pid && !samples.threads().contains(*query.thread)) {
    return fail(ErrorCode::Usage, fmt::format("the trace has no samples of thread {}", *query.thread),
                {{"The JSON lists the threads.", command_line({"trace", "stacks", input.path, "--format", "json"})}});
  }
  TimeProfile profile{std::move(trace.subject), query.wall_clock, samples.interval_ms()};
  for (const auto& [id, thread] : samples.threads()) {
    if (!query.thread || id == *query.thread) add_profiled_thread(id, thread, samples.stack_table(), profile);
  }
  std::ranges::move(naming_warnings(profile.stacks, profile.names), std::back_inserter(profile.trace.warnings));
  if (query.wall_clock && samples.is_from_kernel() && profile.wall_samples == profile.cpu_samples) {
    profile.trace.warnings.push_back(
        {"no_context_switches",
         "the trace has no context switches, so time spent waiting is missing",
         true,
         {{"Record with PerfView's /ThreadTime, or with this profile for WPR.", "heaproot generate wprp"}}});
  }
  const std::vector<MethodSamples> ranked = rank_methods(profile);
  if (!ranked.empty()) profile.hottest = ranked.front();
  std::ranges::copy(query.methods.of(ranked), std::back_inserter(profile.methods));
  return profile;
}

}  // namespace heaproot
