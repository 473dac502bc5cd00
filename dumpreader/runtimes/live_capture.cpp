#include "dumpreader/runtimes/live_capture.h"

#include <fmt/core.h>

#include <thread>

#include "base/memory_limits.h"
#include "base/text.h"
#include "dumpreader/clr/stacks.h"
#include "dumpreader/clr/sync_blocks.h"
#include "dumpreader/clr/thread_activity.h"
#include "dumpreader/runtimes/native_copy.h"
#include "dumpreader/runtimes/open_heap.h"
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
  GcHeap gc;
  Bytes heap_bytes = 0;
};

Result<Survey> survey_once(uint32_t pid, const std::vector<std::string>& binaries, const RuntimeLayout* given) {
  HR_TRY(target, open_live_process(pid));
  MemoryReader memory(*target.memory, target.pointer_size);
  HR_TRY(runtime, locate_runtime(target, memory, binaries, given));
  HR_TRY(heap, read_gc_heap(target, memory, runtime));
  Bytes bytes = 0;
  for (const Segment& segment : heap.segments) {
    for (const AddressRange part : target.memory->captured(segment.objects)) bytes += part.size();
  }
  return Survey{std::move(target), std::move(runtime), std::move(heap), bytes};
}

/// The GC's lists may change under the reader, and a runtime that is starting has none yet, so a mismatch is believed
/// only if it lasts.
Result<Survey> survey_process(uint32_t pid, const std::vector<std::string>& binaries, const RuntimeLayout* given) {
  for (int attempt = 1;; ++attempt) {
    Result<Survey> survey = survey_once(pid, binaries, given);
    const bool may_pass =
        !survey && (survey.error().code == ErrorCode::UnsupportedRuntime || survey.error().code == ErrorCode::NoHeap);
    if (!may_pass || attempt == kSurveyAttempts) return survey;
    std::this_thread::sleep_for(25ms);
  }
}

bool is_collecting(const AddressSpace& space, const Runtime& runtime) {
  std::array<uint8_t, 4> count{};
  return runtime.gc && space.read(runtime.gc->collecting_flag, count) == count.size() &&
         load<uint32_t>(count.data()) != 0;
}

/// Reads all of the runtime that changes while a process runs, so that `memory` keeps it. Nothing if it was caught half
/// changed.
Result<std::optional<GcHeap>> freeze(const Target& target, FrozenMemory& memory, Runtime runtime, CopySpace& space,
                                     unsigned threads) {
  MemoryReader reader(memory, target.pointer_size);
  if (!refresh_lists(reader, runtime)) return std::nullopt;
  auto gc = read_gc_heap(target, reader, runtime);
  if (!gc) return std::nullopt;
  std::vector<AddressRange> ranges;
  for (const Segment& segment : gc->segments) ranges.push_back(segment.objects);
  HR_CHECK(memory.copy(ranges, std::move(space), threads));

  const std::unique_ptr<ManagedHeap> heap = make_managed_heap(target, runtime, *gc, {});
  read_handles(reader, runtime);
  read_finalization_queue(reader, *gc);
  SyncBlocks sync_blocks(reader, runtime);
  for (const StackWords& stack : scan_stacks(target, reader, runtime, *gc).items) {
    if (!runtime.code) continue;
    read_activity(reader, runtime, *stack.managed, stack.live_range());
    for (const StackWord& word : stack.words) sync_blocks.lock_object_of(word.value);
  }
  heap->read_statics();
  return std::move(*gc);
}

tl::unexpected<Error> pause_exceeded(uint32_t pid, std::chrono::microseconds limit, Bytes heap_bytes) {
  return fail(
      ErrorCode::LimitExceeded,
      fmt::format("copying the {} heap of process {} needs a pause of more than {:g} ms, so the process was let go",
                  format_bytes(heap_bytes), pid, static_cast<double>(limit.count()) / 1000),
      {{"Allow a longer --max-pause.", ""}});
}

/// One process, from the room for its copy to the pause that fills it.
class ProcessCapture {
 public:
  ProcessCapture(uint32_t pid, const CaptureOptions& options, const Work& work, Survey survey)
      : pid_(pid), options_(options), work_(work), survey_(std::move(survey)) {}

  Result<Capture> run() {
    HR_CHECK(prepare());
    const Clock::time_point last_chance = Clock::now() + kLongestWaitForGc;
    while (!frozen_) {
      work_.report("Waiting for the GC", 0);
      while (is_collecting(*survey_.target.memory, survey_.runtime) && Clock::now() < last_chance)
        std::this_thread::sleep_for(50us);

      const Clock::time_point start = Clock::now();
      HR_CHECK(while_stopped(
          pid_, std::min(deadline(start, kTenthsForHeap), start + kLongestWaitToStop),
          [&](std::vector<NativeThread> threads) { return copy(std::move(threads), start, start >= last_chance); }));
      capture_.pause =
          std::max(capture_.pause, std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - start));
      if (!frozen_) std::this_thread::sleep_for(1ms);
    }
    if (!native_) {
      capture_.target.has_native_memory = false;
    } else if (std::optional<Warning> omission = native_->finish(capture_.target)) {
      capture_.warnings.push_back(std::move(*omission));
    }
    return std::move(capture_);
  }

 private:
  /// Of the longest pause. The rest is left for the piece that is being copied and for letting the threads go.
  static constexpr int kTenthsForHeap = 9;
  static constexpr int kTenthsForNative = 7;

  Clock::time_point deadline(Clock::time_point start, int tenths) const {
    return options_.max_pause ? start + *options_.max_pause * tenths / 10 : Clock::time_point::max();
  }

  Status prepare() {
    const Bytes limit = options_.memory_limit.value_or(available_memory());
    HR_TRY(space, CopySpace::reserve(survey_.heap_bytes, limit, work_));
    space_ = std::move(space);
    if (space_.on_disk()) {
      capture_.warnings.push_back(
          {"spilled_to_disk",
           fmt::format("memory is short, so the {} heap was copied to disk, which lengthens the pause",
                       format_bytes(survey_.heap_bytes)),
           false});
    }
    if (options_.managed_only) return {};
    const Target& target = survey_.target;
    MemoryReader memory(*target.memory, target.pointer_size);
    native_.emplace(target, survey_.gc, find_gc_reservation(target, memory, survey_.runtime, survey_.gc), limit, work_);
    return {};
  }

  Status copy(std::vector<NativeThread> threads, Clock::time_point start, bool insist) {
    if (is_collecting(*survey_.target.memory, survey_.runtime) && !insist) return {};
    HR_TRY(target, open_live_process(pid_));
    auto memory = std::make_unique<FrozenMemory>(std::move(target.memory), deadline(start, kTenthsForHeap));
    FrozenMemory& kept = *memory;
    target.memory = std::move(memory);
    target.threads = std::move(threads);
    HR_TRY(gc, freeze(target, kept, survey_.runtime, space_, work_.threads));
    const bool is_late = Clock::now() > deadline(start, kTenthsForHeap);
    if (gc && native_ && !is_late) native_->take(target, *gc, kept, deadline(start, kTenthsForNative));
    kept.thaw();
    capture_.target = std::move(target);  // Freeing the copy must wait until the process runs again.
    if (options_.max_pause && is_late) return pause_exceeded(pid_, *options_.max_pause, survey_.heap_bytes);
    if (!gc && insist)
      return fail(ErrorCode::Corrupt, fmt::format("the runtime's lists in process {} are damaged", pid_));
    frozen_ = gc.has_value();
    return {};
  }

  uint32_t pid_;
  const CaptureOptions& options_;
  const Work& work_;
  Survey survey_;
  CopySpace space_;
  std::optional<NativeCopy> native_;
  Capture capture_;
  bool frozen_ = false;
};

}  // namespace

Result<Capture> capture_process(uint32_t pid, const CaptureOptions& options, const Work& work,
                                const std::vector<std::string>& binaries, const RuntimeLayout* given) {
  HR_TRY(survey, survey_process(pid, binaries, given));
  return ProcessCapture(pid, options, work, std::move(survey)).run();
}

}  // namespace heaproot
