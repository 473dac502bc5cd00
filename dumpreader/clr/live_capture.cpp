#include "dumpreader/clr/live_capture.h"

#include <fmt/core.h>

#include <thread>

#include "base/memory_limits.h"
#include "base/text.h"
#include "dumpreader/clr/managed_heap.h"
#include "dumpreader/clr/stacks.h"
#include "dumpreader/clr/statics.h"
#include "dumpreader/sources/live/frozen_memory.h"

namespace heaproot {
namespace {

using namespace std::chrono_literals;

constexpr auto kLongestWaitForGc = 10s;
constexpr auto kLongestWaitToStop = 2s;
constexpr int kSurveyAttempts = 20;

/// What can be learnt while the process runs.
struct Survey {
  Target target;
  Runtime runtime;
  Bytes heap_bytes = 0;
};

Result<Survey> survey_once(uint32_t pid, const RuntimeLayout* given) {
  HR_TRY(target, open_live_process(pid));
  MemoryReader memory(*target.memory, target.pointer_size);
  HR_TRY(runtime, locate_runtime(target, memory, given));
  HR_TRY(heap, read_gc_heap(target, memory, runtime));
  Bytes bytes = 0;
  for (const Segment& segment : heap.segments) {
    for (const AddressRange part : target.memory->captured(segment.objects)) bytes += part.size();
  }
  return Survey{std::move(target), std::move(runtime), bytes};
}

/// The GC's lists may change under the reader, and a runtime that is starting has none yet, so a mismatch is believed
/// only if it lasts.
Result<Survey> survey_process(uint32_t pid, const RuntimeLayout* given) {
  for (int attempt = 1;; ++attempt) {
    Result<Survey> survey = survey_once(pid, given);
    const bool may_pass =
        !survey && (survey.error().code == ErrorCode::UnsupportedRuntime || survey.error().code == ErrorCode::NoHeap);
    if (!may_pass || attempt == kSurveyAttempts) return survey;
    std::this_thread::sleep_for(25ms);
  }
}

bool is_collecting(const AddressSpace& space, const Runtime& runtime) {
  std::array<uint8_t, 4> count{};
  return space.read(runtime.collecting_flag, count) == count.size() && load<uint32_t>(count.data()) != 0;
}

/// Reads all that changes while a process runs, so that `memory` keeps it. False if it was caught half changed.
Result<bool> freeze(const Target& target, FrozenMemory& memory, Runtime runtime, CopySpace& space, unsigned threads) {
  MemoryReader reader(memory, target.pointer_size);
  if (!refresh_lists(reader, runtime)) return false;
  auto gc = read_gc_heap(target, reader, runtime);
  if (!gc) return false;
  std::vector<AddressRange> ranges;
  for (const Segment& segment : gc->segments) ranges.push_back(segment.objects);
  HR_CHECK(memory.copy(ranges, std::move(space), threads));

  ManagedHeap heap(target, std::move(runtime), std::move(*gc), {});
  read_handles(heap.memory, heap.runtime);
  read_finalization_queue(heap.memory, heap.gc);
  scan_stacks(target, heap.memory, heap.runtime, heap.gc);
  read_statics(heap.runtime, heap.types, heap.fields);
  return true;
}

tl::unexpected<Error> pause_exceeded(uint32_t pid, std::chrono::microseconds limit, Bytes heap_bytes) {
  return fail(
      ErrorCode::LimitExceeded,
      fmt::format("copying the {} heap of process {} needs a pause of more than {:g} ms, so the process was let go",
                  format_bytes(heap_bytes), pid, static_cast<double>(limit.count()) / 1000),
      {{"Allow a longer --max-pause.", ""}});
}

}  // namespace

Result<Capture> capture_process(uint32_t pid, const CaptureOptions& options, const Work& work,
                                const RuntimeLayout* given) {
  HR_TRY(survey, survey_process(pid, given));
  HR_TRY(space, CopySpace::reserve(survey.heap_bytes, options.memory_limit.value_or(available_memory()), work));
  Capture capture;
  if (space.on_disk()) {
    capture.warnings.push_back(
        {"spilled_to_disk",
         fmt::format("memory is short, so the {} heap was copied to disk, which lengthens the pause",
                     format_bytes(survey.heap_bytes)),
         false});
  }

  const Clock::time_point last_chance = Clock::now() + kLongestWaitForGc;
  for (bool frozen = false; !frozen;) {
    work.report("Waiting for the GC", 0);
    while (is_collecting(*survey.target.memory, survey.runtime) && Clock::now() < last_chance)
      std::this_thread::sleep_for(50us);
    const Clock::time_point start = Clock::now();
    const bool insist = start >= last_chance;
    // A tenth is left for the piece that is being copied and for letting the threads go.
    const Clock::time_point deadline =
        options.max_pause ? start + *options.max_pause * 9 / 10 : Clock::time_point::max();
    HR_CHECK(while_stopped(
        pid, std::min(deadline, start + kLongestWaitToStop), [&](std::vector<NativeThread> threads) -> Status {
          if (is_collecting(*survey.target.memory, survey.runtime) && !insist) return {};
          HR_TRY(target, open_live_process(pid));
          auto memory = std::make_unique<FrozenMemory>(std::move(target.memory), deadline);
          FrozenMemory& kept = *memory;
          target.memory = std::move(memory);
          target.threads = std::move(threads);
          HR_TRY(whole, freeze(target, kept, survey.runtime, space, work.threads));
          kept.thaw();
          capture.target = std::move(target);  // Freeing the copy must wait until the process runs again.
          if (options.max_pause && Clock::now() > deadline)
            return pause_exceeded(pid, *options.max_pause, survey.heap_bytes);
          if (!whole && insist)
            return fail(ErrorCode::Corrupt, fmt::format("the runtime's lists in process {} are damaged", pid));
          frozen = whole;
          return {};
        }));
    capture.pause =
        std::max(capture.pause, std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - start));
    if (!frozen) std::this_thread::sleep_for(1ms);
  }
  return capture;
}

}  // namespace heaproot
