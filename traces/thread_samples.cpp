#include "traces/thread_samples.h"

#include <algorithm>

#include "base/cursor.h"

namespace heaproot::traces {

bool ThreadSamples::wants(const EventType& type) {
  return type.meaning == Meaning::ThreadSample || StackTable::names_code(type);
}

void ThreadSamples::add(const Event& event) {
  if (event.type->meaning != Meaning::ThreadSample) return table_.learn(event);
  Thread& thread = threads_[event.thread];
  const bool is_kernel = !event.type->built_in && event.payload.size() == sizeof(KernelSamplePayload);
  Cursor cursor(event.payload);
  const KernelSamplePayload sample =
      is_kernel ? cursor.read<KernelSamplePayload>() : KernelSamplePayload{cursor.u32(), 1};
  if (thread.samples == 0) thread.first = event.time;
  thread.samples += sample.count;
  thread.last = event.time;
  thread.samples_by_state[{table_.intern(event), sample.kind == kRunningSample}] += sample.count;
  if (is_kernel) kernel_interval_ = sample.interval;
  // Or else the process with the most idle threads would be the busiest.
  if (!is_kernel || sample.kind == kRunningSample) ++count_;
}

double ThreadSamples::interval_ms() const {
  if (is_from_kernel()) return to_ms(kernel_interval_);
  // How long the profiler sleeps between two passes over the threads.
  constexpr double kNominalIntervalMs = 1;
  // The thread with the most samples is the likeliest to have been in every pass.
  const auto most = std::ranges::max_element(threads_, {}, [](const auto& entry) { return entry.second.samples; });
  if (most == threads_.end() || most->second.samples < 2) return kNominalIntervalMs;
  return to_ms(most->second.last - most->second.first) / static_cast<double>(most->second.samples - 1);
}

}  // namespace heaproot::traces
