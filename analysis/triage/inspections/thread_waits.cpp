#include "analysis/triage/inspections/thread_waits.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "heapgraph/origin/own_places.h"

namespace heaproot {
namespace {

struct WaitMethod {
  std::string_view prefix;
  WaitKind kind;
};

/// The outermost of these in the run of .NET's frames at the top of a stack says what the program called.
constexpr std::array kWaitMethods = {WaitMethod{"System.Threading.Tasks.Task.SpinThenBlockingWait", WaitKind::Task},
                                     WaitMethod{"System.Threading.Tasks.Task.InternalWait", WaitKind::Task},
                                     WaitMethod{"System.Threading.Tasks.Task.Wait", WaitKind::Task},
                                     WaitMethod{"System.Threading.SemaphoreSlim.Wait", WaitKind::Semaphore},
                                     WaitMethod{"System.Threading.ManualResetEventSlim.Wait", WaitKind::Event},
                                     WaitMethod{"System.Threading.WaitHandle.Wait", WaitKind::Event},
                                     WaitMethod{"System.Threading.Monitor.Wait", WaitKind::Event},
                                     WaitMethod{"System.Threading.Thread.Sleep", WaitKind::Sleep},
                                     WaitMethod{"System.Threading.Lock.TryEnterSlow", WaitKind::Lock},
                                     WaitMethod{"System.Threading.ReaderWriterLockSlim.WaitOnEvent", WaitKind::Lock}};

}  // namespace

WaitKind wait_of(const ThreadStates& states, const ThreadStack& thread) {
  for (const LockState& lock : states.locks) {
    if (std::ranges::count(lock.waiters, thread.id, &LockWaiter::thread) > 0) return WaitKind::Lock;
  }
  WaitKind kind = WaitKind::None;
  for (const uint32_t frame : thread.frames) {
    const std::string& method = states.places[frame].method;
    if (!method.starts_with("System.Threading.")) break;
    const auto* known =
        std::ranges::find_if(kWaitMethods, [&](const WaitMethod& wait) { return method.starts_with(wait.prefix); });
    if (known != kWaitMethods.end()) kind = known->kind;
  }
  return kind;
}

std::string_view wait_text(WaitKind kind) {
  switch (kind) {
    case WaitKind::Task: return "blocked on a task";
    case WaitKind::Semaphore: return "blocked on a semaphore";
    case WaitKind::Event: return "blocked on an event";
    case WaitKind::Sleep: return "asleep";
    case WaitKind::Lock: return "waiting for a lock";
    case WaitKind::None: break;
  }
  return {};
}

HangDetails::Thread hang_thread(const InspectionContext& context, uint32_t id) {
  const ThreadStack* thread = context.threads.thread(id);
  const CodePlace* place =
      thread != nullptr ? innermost_own_place(context.threads, thread->frames, context.graph.assemblies) : nullptr;
  return {id, place != nullptr ? std::optional(*place) : std::nullopt};
}

std::string where(const HangDetails::Thread& thread) {
  return thread.place ? place_text(*thread.place) : "code that could not be read";
}

std::string innermost_frames(const InspectionContext& context, uint32_t id) {
  constexpr size_t kMostOwnFrames = 3;
  const ThreadStack* thread = context.threads.thread(id);
  if (thread == nullptr || thread->frames.empty()) return "no managed frames";
  // Of a run of others' frames, the outermost is the call that the application made.
  std::vector<std::string> parts;
  const CodePlace* called = nullptr;
  size_t own_frames = 0;
  for (const uint32_t frame : thread->frames) {
    const CodePlace& place = context.threads.places[frame];
    if (origin_of_place(place, context.graph.assemblies) != Origin::Application) {
      called = &place;
      continue;
    }
    if (own_frames == 0 && called != nullptr) parts.push_back(called->method);
    parts.push_back(place_text(place));
    if (++own_frames == kMostOwnFrames) break;
  }
  if (parts.empty()) {
    for (const uint32_t frame : thread->frames | std::views::take(kMostOwnFrames))
      parts.push_back(place_text(context.threads.places[frame]));
  }
  return fmt::to_string(fmt::join(parts, " <- "));
}

}  // namespace heaproot
