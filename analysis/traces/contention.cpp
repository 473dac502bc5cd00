#include "analysis/traces/contention.h"

namespace heaproot {

Result<Contention> find_contention(const TraceInput& input, const Work& work) {
  HR_TRY(trace, read_process_trace<traces::ContentionHistory>(input, work));
  const traces::ContentionHistory& history = trace.history;
  Contention found{.trace = std::move(trace.subject), .unfinished = history.unfinished(), .pool = history.pool()};
  for (const auto& [id, waits] : history.locks()) {
    ContendedLock lock{group_stacks("", waits.stacks, history.stack_table(), found.names), id, waits.longest};
    const BlamedStack& heaviest = lock.stacks.front();
    lock.name =
        id == 0 ? "locks that cannot be told apart" : "lock in " + found.names[heaviest.frames[heaviest.blamed]];
    found.waits += lock.weight;
    found.locks.push_back(std::move(lock));
  }
  sort_heaviest_first(found.locks);
  std::ranges::move(naming_warnings(found.locks, found.names), std::back_inserter(found.trace.warnings));
  return found;
}

}  // namespace heaproot
