// Another process's memory and threads. Implemented once per host OS.
#pragma once

#include <chrono>
#include <functional>

#include "dumpreader/sources/target.h"

namespace heaproot {

using Clock = std::chrono::steady_clock;

/// Its memory is read as it is at each moment, by the map of the moment of opening, and it has no threads.
/// On Linux, reading faults no page into the process: what it has not touched comes from the file behind it, or is
/// zero.
Result<Target> open_live_process(uint32_t pid);

/// Stops every thread, calls `use` with them, and lets them go. They run on whatever happens: if `use` throws, if one
/// has not stopped by `deadline`, and if this process is killed. Signals that arrive meanwhile are delivered after.
Status while_stopped(uint32_t pid, Clock::time_point deadline,
                     const std::function<Status(std::vector<NativeThread>)>& use);

}  // namespace heaproot
