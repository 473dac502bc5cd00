#include <fmt/core.h>

#include <ranges>

#include "analysis/triage/inspections/inspections.h"
#include "analysis/triage/inspections/thread_waits.h"
#include "base/text.h"

namespace heaproot {
namespace {

/// A finalizer thread that keeps up leaves far fewer waiting.
constexpr uint64_t kBacklog = 1000;

/// So many behind a finalizer that is blocked have not come in the moment that a sound one may wait.
constexpr uint64_t kBacklogOfBlocked = 50;

/// The thread that is running a finalizer, which is its outermost frame but for the runtime's loop.
const ThreadStack* finalizing_thread(const ThreadStates& states) {
  const auto is_finalizer = [&](uint32_t frame) { return states.places[frame].runtime_name.ends_with(".Finalize"); };
  const auto thread = std::ranges::find_if(states.threads, [&](const ThreadStack& one) {
    return std::ranges::any_of(one.frames | std::views::reverse | std::views::take(2), is_finalizer);
  });
  return thread != states.threads.end() ? &*thread : nullptr;
}

void add_finalizer_thread(const InspectionContext& context, const ThreadStack& thread, WaitKind wait,
                          Finding& finding) {
  const HangDetails::Thread place = hang_thread(context, thread.id);
  finding.evidence.insert(finding.evidence.begin(),
                          fmt::format("Thread {}: {}", thread.id, innermost_frames(context, thread.id)));
  finding.message += fmt::format(" The finalizer thread is {}{}in {}.", wait_text(wait),
                                 wait == WaitKind::None ? "" : " ", where(place));
  finding.details = HangDetails{{place}};
  if (wait == WaitKind::None) return;
  if (finding.count < kBacklogOfBlocked) finding.confidence = Confidence::Possible;
  finding.advice = "A finalizer must not block: no other one runs until it returns. Do that work in Dispose instead.";
}

}  // namespace

Findings inspect_finalizers(const InspectionContext& context) {
  const std::vector<Root>& roots = context.graph.roots;
  const auto queue = std::ranges::find(roots, RootKind::Finalizer, &Root::kind);
  // Only likely, since a queue is long for a moment after each collection.
  Finding finding{.code = FindingCode::FinalizerBacklog,
                  .confidence = Confidence::Likely,
                  .subject = "finalization queue",
                  .advice = std::string(shapes::kFinalizer.advice)};
  if (queue != roots.end()) {
    std::map<std::string, ObjectTally> by_type;
    for (const NodeId node : queue->targets) {
      finding.count += context.graph.count_of(node);
      by_type[context.graph.type_of(node).source_name].add(node, context.graph.count_of(node), 0);
    }
    finding.bytes = context.dominators.retained_size(context.dominators.node_of_root(queue - roots.begin()));
    finding.evidence = commonest(by_type);
  }
  const ThreadStack* thread = finalizing_thread(context.threads);
  const WaitKind wait = thread != nullptr ? wait_of(context.threads, *thread) : WaitKind::None;
  if (finding.count < kBacklog && wait == WaitKind::None) return {};
  finding.message =
      fmt::format("{} waiting for their finalizers to run.", format_count(finding.count, "object is", "objects are"));
  if (thread != nullptr) add_finalizer_thread(context, *thread, wait, finding);
  return {std::move(finding)};
}

}  // namespace heaproot
