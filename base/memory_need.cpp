#include "base/memory_need.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "base/file.h"
#include "base/memory_limits.h"
#include "base/pages.h"
#include "base/spill.h"
#include "base/text.h"

namespace heaproot {
namespace {

/// Global, because the allocation that fails is seldom in the code that knows how much the whole job needs.
std::atomic<Bytes> expected_peak = 0;
std::atomic<Bytes> users_limit = UINT64_MAX;

MemoryLimit tightest_limit() {
  const MemoryLimit ceiling = memory_ceiling();
  return users_limit < ceiling.limit ? MemoryLimit{users_limit, resident_memory().own, ceiling.is_of_address_space}
                                     : ceiling;
}

}  // namespace

void require_memory(Bytes now, Bytes later) {
  if (now < 4 * kMiB || is_spilling()) return;
  const MemoryLimit ceiling = tightest_limit();
  expected_peak = std::max(expected_peak.load(), ceiling.used + now + later);
  if (ceiling.used + now + later <= ceiling.limit) return;
  if (!ceiling.is_of_address_space && available_temporary_disk() >= now + later) {
    start_spilling(ceiling.limit);
  } else if (ceiling.used + now > ceiling.limit) {
    throw std::bad_alloc();
  }
}

Error out_of_memory() {
  const MemoryLimit ceiling = tightest_limit();
  const Bytes limit = ceiling.limit;
  const std::string message =
      expected_peak > limit
          ? fmt::format("this needs about {}, and only {} can be had", format_bytes(expected_peak), format_bytes(limit))
          : fmt::format("this needs more than the {} that can be had", format_bytes(limit));
  Error error{ErrorCode::OutOfMemory,
              "out of memory: " + message,
              {{"Raise the limit, or take the file to a larger machine. Counts by type need little memory.",
                "heaproot types DUMP --all"}}};
  if (!ceiling.is_of_address_space) {
    error.message += fmt::format("; {} has no room on disk for the rest", temporary_folder());
    error.hints.emplace_back().message = "Set TMPDIR to a folder on a disk with room, and heaproot works from there.";
  }
  return error;
}

void reset_memory_need(std::optional<Bytes> limit) {
  expected_peak = 0;
  users_limit = limit.value_or(UINT64_MAX);
  stop_spilling();
}

std::optional<Warning> spill_warning() {
  if (most_spilled() == 0) return std::nullopt;
  return Warning{"spilled_to_disk",
                 fmt::format("the graph did not fit in memory, so up to {} of it lay in {}, which is slower",
                             format_bytes(most_spilled()), temporary_folder()),
                 false};
}

}  // namespace heaproot
