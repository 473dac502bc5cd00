#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/triage/inspections/inspections.h"
#include "analysis/triage/inspections/thread_waits.h"
#include "base/text.h"
#include "heapgraph/framework/well_known.h"
#include "heapgraph/origin/own_places.h"

namespace heaproot {
namespace {

/// The pool is starved if work is queued while nine in ten of its workers are blocked, and this many wait in all.
constexpr uint64_t kFewestWaiting = 12;
/// With so many blocked on tasks or semaphores, it has been starved and has made up for that with threads.
constexpr uint64_t kManyBlocked = 24;

uint64_t references_in(const HeapGraph& graph, NodeId array) {
  uint64_t count = 0;
  if (array == kNoNode) return count;
  for (EdgeId edge = graph.first_edge[array]; edge < graph.first_edge[array + 1]; ++edge)
    count += graph.weight_of(edge);
  return count;
}

/// The shared queues and each worker's own. All of them clear a slot when its item is taken.
uint64_t queue_length(const InspectionContext& context) {
  const HeapGraph& graph = context.graph;
  std::set<NodeId> arrays;
  const auto add_queue = [&](NodeId queue) {
    NodeId segment = context.follow(queue, "_head");
    while (segment != kNoNode && arrays.insert(context.follow(segment, "_slots")).second)
      segment = context.follow(segment, "_nextSegment");
  };
  for (const NodeId pool :
       context.live_instances([](const TypeInfo& type) { return type.name == well_known::kThreadPoolQueue; })) {
    for (const NodeId member : graph.references(pool)) {
      add_queue(member);
      if (graph.type_of(member).is_array) std::ranges::for_each(graph.references(member), add_queue);
    }
  }
  for (const NodeId own :
       context.live_instances([](const TypeInfo& type) { return type.name == well_known::kWorkerQueue; }))
    arrays.insert(context.follow(own, "m_array"));
  uint64_t count = 0;
  for (const NodeId array : arrays) count += references_in(graph, array);
  return count;
}

std::string_view advice_for(WaitKind wait) {
  if (wait == WaitKind::Task)
    return "Await the task instead of using Result, Wait or GetResult, and make the callers async too.";
  if (wait == WaitKind::Semaphore) return "Await WaitAsync instead of calling Wait, and make the callers async too.";
  return "Do not block a thread of the pool: await something instead, or give the work a thread of its own.";
}

}  // namespace

Findings inspect_thread_pool(const InspectionContext& context) {
  uint64_t workers = 0;
  uint64_t blocked = 0;
  std::map<std::pair<std::string, WaitKind>, std::vector<HangDetails::Thread>> by_place;
  for (const ThreadStack& thread : context.threads.threads) {
    if (!is_pool_worker(context.threads, thread)) continue;
    ++workers;
    const auto is_dispatch = [&](uint32_t frame) {
      return context.threads.places[frame].method == well_known::kDispatchWorkItems;
    };
    const WaitKind wait = wait_of(context.threads, thread);
    HangDetails::Thread place = hang_thread(context, thread.id);
    // A worker without work sleeps in the pool's own code. Those that wait for a lock are that lock's finding.
    const bool has_work = std::ranges::any_of(thread.frames, is_dispatch) ||
                          (place.place && origin_of_place(*place.place, context.graph.assemblies) != Origin::Framework);
    if (!has_work || wait == WaitKind::None || wait == WaitKind::Lock) continue;
    ++blocked;
    by_place[{where(place), wait}].push_back(std::move(place));
  }
  if (blocked < 2) return {};
  const auto& [key, commonest_threads] =
      *std::ranges::max_element(by_place, {}, [](const auto& entry) { return entry.second.size(); });
  const auto& [place, wait] = key;
  const uint64_t queued = queue_length(context);
  const bool is_starved = queued > 0 && blocked * 10 >= workers * 9 && blocked + queued >= kFewestWaiting;
  const bool was_starved =
      commonest_threads.size() >= kManyBlocked && (wait == WaitKind::Task || wait == WaitKind::Semaphore);
  if (!is_starved && !was_starved) return {};

  const HangDetails::Thread& first = commonest_threads.front();
  std::map<std::string, ObjectTally> tallies;
  for (const auto& [one, threads] : by_place)
    tallies[fmt::format("{} in {}", wait_text(one.second), one.first)].add(kNoNode, threads.size(), 0);
  Finding finding{
      .code = FindingCode::ThreadPoolStarvation,
      .severity = is_starved ? Severity::Critical : Severity::Warning,
      .confidence = Confidence::Likely,
      .subject = first.place ? first.place->method : place,
      .message = fmt::format("{} of the thread pool's {} are blocked and {} queued; most are {} in {}.",
                             format_count(blocked), format_count(workers, "worker"),
                             format_count(queued, "work item is", "work items are"), wait_text(wait), place),
      .count = blocked,
      .evidence = by_place.size() > 1 ? commonest(tallies) : std::vector<std::string>(),
      .advice = std::string(advice_for(wait)),
      .details = HangDetails{commonest_threads, queued, workers}};
  finding.evidence.push_back(fmt::format("Thread {}: {}", first.id, innermost_frames(context, first.id)));
  return {std::move(finding)};
}

}  // namespace heaproot
