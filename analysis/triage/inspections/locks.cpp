#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "analysis/threads/deadlocks.h"
#include "analysis/triage/inspections/inspections.h"
#include "analysis/triage/inspections/thread_waits.h"
#include "base/text.h"

namespace heaproot {
namespace {

/// A busy service has a few threads at a lock now and then, and rarely while its owner is blocked.
constexpr size_t kConvoy = 8;
constexpr size_t kConvoyBehindBlockedOwner = 5;

std::string method_of(const HangDetails::Thread& thread) {
  return thread.place ? thread.place->method : fmt::format("thread {}", thread.id);
}

Finding describe_deadlock(const InspectionContext& context, const Deadlock& deadlock) {
  HangDetails details;
  std::vector<std::string> evidence;
  std::vector<std::string> methods;
  for (const LockWait& wait : deadlock.cycle) {
    const HangDetails::Thread& thread = details.threads.emplace_back(hang_thread(context, wait.thread));
    evidence.push_back(fmt::format("Thread {} in {} waits for {}, which thread {} holds.", wait.thread, where(thread),
                                   lock_text(context.threads.locks[wait.lock]), wait.holder));
    if (std::ranges::count(methods, method_of(thread)) == 0) methods.push_back(method_of(thread));
  }
  if (!deadlock.behind.empty())
    evidence.push_back(fmt::format("{} stuck behind them.",
                                   format_count(deadlock.behind.size(), "more thread is", "more threads are")));
  return {.code = FindingCode::Deadlock,
          .severity = Severity::Critical,
          .subject = methods.front(),
          .message = fmt::format("{} are deadlocked, in {}.", format_count(deadlock.cycle.size(), "thread"),
                                 fmt::join(methods, " and ")),
          .count = deadlock.cycle.size() + deadlock.behind.size(),
          .evidence = std::move(evidence),
          .advice = "Take these locks in the same order everywhere, or let go of one before taking the next.",
          .details = std::move(details)};
}

/// "20 in Shop.Reports.Read (Reports.cs:12)", for the commonest places.
std::vector<std::string> places_of_waiters(const InspectionContext& context, const LockState& lock) {
  std::map<std::string, ObjectTally> by_place;
  for (const LockWaiter& waiter : lock.waiters)
    by_place["waiting in " + where(hang_thread(context, waiter.thread))].add(kNoNode, 1, 0);
  return commonest(by_place);
}

Finding describe_abandoned(const InspectionContext& context, const LockState& lock) {
  const HangDetails::Thread first = hang_thread(context, lock.waiters.front().thread);
  return {.code = FindingCode::LockConvoy,
          .severity = Severity::Critical,
          .subject = method_of(first),
          .message = fmt::format("{} for {}, whose owner has ended without releasing it.",
                                 format_count(lock.waiters.size(), "thread waits", "threads wait"), lock_text(lock)),
          .count = lock.waiters.size(),
          .evidence = places_of_waiters(context, lock),
          .advice = "Release the lock in a finally block, on the thread that took it.",
          .details = HangDetails{{first}}};
}

std::optional<Finding> describe_convoy(const InspectionContext& context, const LockState& lock) {
  const ThreadStack* holder =
      context.threads.thread(lock.owner != 0 || lock.readers.empty() ? lock.owner : lock.readers.front());
  if (holder == nullptr) return std::nullopt;
  const WaitKind wait = wait_of(context.threads, *holder);
  if (lock.waiters.size() < (wait == WaitKind::None ? kConvoy : kConvoyBehindBlockedOwner)) return std::nullopt;
  const HangDetails::Thread owner = hang_thread(context, holder->id);
  Finding finding{.code = FindingCode::LockConvoy,
                  .confidence = Confidence::Likely,
                  .subject = method_of(owner),
                  .message = fmt::format("{} wait for {}, while its owner is {}{}in {}.",
                                         format_count(lock.waiters.size(), "thread"), lock_text(lock), wait_text(wait),
                                         wait == WaitKind::None ? "" : " ", where(owner)),
                  .count = lock.waiters.size(),
                  .evidence = places_of_waiters(context, lock),
                  .advice = "Move the slow work out of the lock, and hold it only to read or replace the shared state.",
                  .details = HangDetails{{owner}}};
  finding.evidence.insert(finding.evidence.begin(),
                          fmt::format("Thread {} holds it: {}", owner.id, innermost_frames(context, owner.id)));
  return finding;
}

}  // namespace

Findings inspect_locks(const InspectionContext& context) {
  Findings findings;
  std::set<uint32_t> stuck;
  for (const Deadlock& deadlock : find_deadlocks(context.threads)) {
    findings.push_back(describe_deadlock(context, deadlock));
    stuck.insert(deadlock.behind.begin(), deadlock.behind.end());
    for (const LockWait& wait : deadlock.cycle) stuck.insert(wait.thread);
  }
  for (const LockState& lock : context.threads.locks) {
    if (lock.waiters.empty() || stuck.contains(lock.waiters.front().thread)) continue;
    if (auto finding = lock.is_abandoned ? describe_abandoned(context, lock) : describe_convoy(context, lock))
      findings.push_back(std::move(*finding));
  }
  return findings;
}

}  // namespace heaproot
