// Takes from a running .NET process all that an analysis needs, in one short pause and without the runtime's help.
#pragma once

#include <chrono>
#include <optional>

#include "base/work.h"
#include "dumpreader/sources/target.h"

namespace heaproot {

struct RuntimeLayout;

struct CaptureOptions {
  std::optional<std::chrono::microseconds> max_pause;
  /// Unless given, what the machine and the cgroup have free.
  std::optional<Bytes> memory_limit;
  /// Read nothing outside the managed heap, of a running process or of a dump.
  bool managed_only = false;
};

struct Capture {
  /// Reads like a dump, as long as the process lives: names are looked up afterwards.
  Target target;
  /// The longest, if it took several attempts.
  std::chrono::microseconds pause{};
  Warnings warnings;
};

/// Waits for a moment between collections. A process that stays in one for seconds is taken as it is.
Result<Capture> capture_process(uint32_t pid, const CaptureOptions& options, const Work& work,
                                const std::vector<std::string>& binaries, const RuntimeLayout* given);

}  // namespace heaproot
