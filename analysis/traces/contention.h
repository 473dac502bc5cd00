// Which locks are waited for, by which code, and did the thread pool run short?
#pragma once

#include "analysis/traces/process_trace.h"
#include "analysis/traces/stack_profile.h"
#include "traces/contention_history.h"

namespace heaproot {

/// Events do not tell what is locked, so it is named after the method that waited longest.
struct ContendedLock : ProfileGroup {
  /// 0 for several that cannot be told apart.
  Address id = 0;
  traces::Nanoseconds longest = 0;
};

struct Contention {
  TraceSubject trace;
  FrameNames names;
  /// In nanoseconds.
  Weight waits;
  size_t unfinished = 0;
  /// The one that was waited for longest comes first.
  std::vector<ContendedLock> locks;
  traces::ContentionHistory::Pool pool;
};

Result<Contention> find_contention(const TraceInput& input, const Work& work);

}  // namespace heaproot
