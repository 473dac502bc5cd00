#include "dumpreader/runtimes/native_copy.h"

#include <fmt/core.h>

#include "base/text.h"
#include "dumpreader/sources/live/residency.h"

namespace heaproot {
namespace {

Warning native_not_read(const std::string& reason, std::string next_step) {
  return {"native_not_read", reason + ", so only the managed heap was read", false, {{std::move(next_step), ""}}};
}

Warning pages_not_listed() {
  return native_not_read("this kernel does not list the pages of a process", "A dump has the native memory.");
}

RangeSet objects_of(const GcHeap& gc) {
  RangeSet objects;
  for (const Segment& segment : gc.segments) objects.append(segment.objects);
  return objects;
}

}  // namespace

NativeCopy::NativeCopy(const Target& running, const GcHeap& gc, const GcReservation& reservation, Bytes memory_limit,
                       const Work& work)
    : of_gc_({reservation.regions, reservation.tables}), threads_(work.threads) {
  // The blocks of Windows' heap are not read, and its regions need no copy.
  if (running.os != Os::Linux) return;
  const std::optional<RangeSet> touched = touched_pages(running.pid.value_or(0), wanted(running, gc));
  if (!touched) {
    omission_ = pages_not_listed();
    return;
  }
  const Bytes left = memory_limit - std::min(memory_limit, 2 * objects_of(gc).bytes());
  if (Result<CopySpace> space = CopySpace::reserve(touched->bytes(), left, work)) {
    space_ = std::move(*space);
  } else {
    omission_ = native_not_read(fmt::format("a copy of the {} of native memory fits neither in memory nor on disk",
                                            format_bytes(touched->bytes())),
                                "Set TMPDIR to a folder on a disk with that much room.");
  }
}

RangeSet NativeCopy::wanted(const Target& target, const GcHeap& gc) const {
  return target.anonymous_memory() - of_gc_ - objects_of(gc);
}

void NativeCopy::take(const Target& stopped, const GcHeap& gc, FrozenMemory& memory, Clock::time_point deadline) {
  if (!space_) return;
  const RangeSet all = wanted(stopped, gc);
  const RangeSet touched = touched_pages(stopped.pid.value_or(0), all).value_or(all);
  if (!memory.copy_if_in_time(touched | stopped.glibc_variables(), all - touched, std::move(*space_), threads_,
                              deadline)) {
    omission_ = native_not_read(
        fmt::format("the {} of native memory could not be copied within the pause", format_bytes(touched.bytes())),
        "Allow a longer --max-pause, and check that TMPDIR has room.");
  }
  space_.reset();
}

std::optional<Warning> NativeCopy::finish(Target& target) const {
  if (!omission_) target.residency = read_residency(target.pid.value_or(0), target.regions);
  target.has_native_memory = !omission_ && (target.residency || target.os != Os::Linux);
  return target.has_native_memory ? std::nullopt : std::optional(omission_.value_or(pages_not_listed()));
}

}  // namespace heaproot
