// Why Linux refuses access to a process, and what cures it.
#pragma once

#include <optional>

#include "base/result.h"

namespace heaproot {

struct AccessFacts {
  uint32_t pid = 0;
  uint64_t own_user = 0;
  uint64_t target_user = 0;
  bool has_ptrace_capability = false;
  /// The process that is already attached, or 0.
  uint64_t tracer = 0;
  /// kernel.yama.ptrace_scope, or 0 without Yama.
  uint64_t yama_scope = 0;
  /// Whether `tracer` is another heaproot.
  bool is_being_captured = false;
};

Error explain_refusal(const AccessFacts& facts);

/// For a call that failed on `pid`, or on that thread of it: it has ended, or access is denied.
tl::unexpected<Error> access_failure(uint32_t pid, uint32_t thread = 0);

}  // namespace heaproot
