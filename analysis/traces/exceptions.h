// What is thrown, and by which code?
#pragma once

#include "analysis/traces/process_trace.h"
#include "analysis/traces/stack_profile.h"

namespace heaproot {

struct ThrownType : ProfileGroup {
  /// A value.
  std::string first_message;
};

struct ThrownExceptions {
  TraceSubject trace;
  FrameNames names;
  uint64_t count = 0;
  /// The most frequent first.
  std::vector<ThrownType> types;
};

Result<ThrownExceptions> find_exceptions(const TraceInput& input, const Work& work);

}  // namespace heaproot
