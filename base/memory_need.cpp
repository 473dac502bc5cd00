#include "base/memory_need.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "base/memory_limits.h"
#include "base/text.h"

namespace heaproot {
namespace {

/// Global, because the allocation that fails is seldom in the code that knows how much the whole job needs.
std::atomic<Bytes> expected_peak = 0;

}  // namespace

void require_memory(Bytes now, Bytes later) {
  if (now < 4 * kMiB) return;
  const MemoryLimit ceiling = memory_ceiling();
  expected_peak = std::max(expected_peak.load(), ceiling.used + now + later);
  if (ceiling.used + now > ceiling.limit) throw std::bad_alloc();
}

Error out_of_memory() {
  const Bytes limit = memory_ceiling().limit;
  const std::string message =
      expected_peak > limit
          ? fmt::format("this needs about {}, and only {} can be had", format_bytes(expected_peak), format_bytes(limit))
          : fmt::format("this needs more than the {} that can be had", format_bytes(limit));
  return {ErrorCode::OutOfMemory,
          "out of memory: " + message,
          {{"Raise the limit, or take the file to a larger machine. Counts by type need little memory.",
            "heaproot types DUMP --all"}}};
}

void forget_memory_need() { expected_peak = 0; }

}  // namespace heaproot
