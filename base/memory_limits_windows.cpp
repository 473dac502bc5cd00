#include "base/win32.h"
// windows.h must come first.
#include <psapi.h>

#include <algorithm>

#include "base/file.h"
#include "base/memory_limits.h"

namespace heaproot {

// A job object is the nearest thing to a cgroup, but only the processes in a job can read its limits.
std::optional<MemoryLimit> cgroup_limit(const std::string& /*process*/, const std::string& /*root*/) {
  return std::nullopt;
}

Bytes available_memory(const std::string& /*root*/) {
  MEMORYSTATUSEX memory{sizeof memory};
  ::GlobalMemoryStatusEx(&memory);
  // ullAvailPageFile is how much more this process may commit.
  return std::min(memory.ullAvailPhys, memory.ullAvailPageFile);
}

MemoryLimit memory_ceiling(const std::string& /*root*/) {
  MEMORYSTATUSEX memory{sizeof memory};
  ::GlobalMemoryStatusEx(&memory);
  PROCESS_MEMORY_COUNTERS own{sizeof own};
  ::GetProcessMemoryInfo(::GetCurrentProcess(), &own, sizeof own);
  return {own.PagefileUsage + memory.ullAvailPageFile, own.PagefileUsage};
}

Bytes available_temporary_disk() {
  ULARGE_INTEGER room{};
  return ::GetDiskFreeSpaceExW(win32::widen(temporary_folder()).c_str(), &room, nullptr, nullptr) ? room.QuadPart : 0;
}

}  // namespace heaproot
