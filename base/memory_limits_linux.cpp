#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/vfs.h>

#include <algorithm>
#include <sstream>

#include "base/file.h"
#include "base/memory_limits.h"
#include "base/procfs.h"
#include "base/text.h"

namespace heaproot {
namespace {

/// Version 1 writes a huge number where version 2 writes "max".
constexpr Bytes kNoLimit = Bytes{1} << 60;

struct CgroupFiles {
  std::string_view mount;
  std::string_view limit;
  std::string_view usage;
  std::string_view droppable;
};

constexpr CgroupFiles kVersion1{"/sys/fs/cgroup/memory", "/memory.limit_in_bytes", "/memory.usage_in_bytes",
                                "total_inactive_file "};
constexpr CgroupFiles kVersion2{"/sys/fs/cgroup", "/memory.max", "/memory.current", "inactive_file "};

Bytes room(MemoryLimit memory) { return memory.limit - std::min(memory.used, memory.limit); }

std::optional<MemoryLimit> read_limit(const std::string& folder, const CgroupFiles& files) {
  const auto read = [&](std::string_view file, std::string_view key) {
    return procfs::number_after(procfs::read_text(folder + std::string(file)).value_or(""), key);
  };
  const Bytes limit = read(files.limit, "").value_or(kNoLimit);
  if (limit >= kNoLimit) return std::nullopt;
  const Bytes used = read(files.usage, "").value_or(0);
  return MemoryLimit{limit, used - std::min(used, read("/memory.stat", files.droppable).value_or(0))};
}

}  // namespace

std::optional<MemoryLimit> cgroup_limit(const std::string& process, const std::string& root) {
  std::optional<MemoryLimit> tightest;
  std::istringstream lines(procfs::read_text(root + "/proc/" + process + "/cgroup").value_or(""));
  for (std::string line; std::getline(lines, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && !contains(line, ":memory:")) continue;
    const CgroupFiles& files = unified ? kVersion2 : kVersion1;
    const std::string mount = root + std::string(files.mount);
    // A container sees its own cgroup as the top, so folders that are not there are passed over.
    for (std::string path = line.substr(std::min(line.find('/'), line.size()));; path.resize(path.rfind('/'))) {
      const auto found = read_limit(mount + path, files);
      if (found && (!tightest || room(*found) < room(*tightest))) tightest = found;
      if (path.empty()) break;
    }
  }
  return tightest;
}

Bytes available_memory(const std::string& root) {
  const auto kibibytes = procfs::number_after(procfs::read_text(root + "/proc/meminfo").value_or(""), "MemAvailable:");
  const auto cgroup = cgroup_limit("self", root);
  return std::min(kibibytes ? *kibibytes * kKiB : kNoLimit, cgroup ? room(*cgroup) : kNoLimit);
}

MemoryLimit memory_ceiling(const std::string& root) {
  const auto bytes_in = [](const std::optional<std::string>& text, std::string_view key) {
    return procfs::number_after(text.value_or(""), key).value_or(0) * kKiB;
  };
  const auto machine = procfs::read_text(root + "/proc/meminfo");
  const auto own = procfs::read_text(root + "/proc/self/status");
  const Bytes used = bytes_in(own, "RssAnon:") + bytes_in(own, "VmSwap:");
  const Bytes free = bytes_in(machine, "MemAvailable:");
  // When a cgroup runs out, the kernel kills its largest process, which under `kubectl exec` is the application.
  const auto cgroup = cgroup_limit("self", root);
  const Bytes on_machine = free > 0 ? free + bytes_in(machine, "SwapFree:") : kNoLimit;
  const MemoryLimit physical{used + std::min(on_machine, cgroup ? room(*cgroup) : kNoLimit), used};

  const auto soft_limit = [](int resource) {
    rlimit limits{RLIM_INFINITY, RLIM_INFINITY};
    ::getrlimit(resource, &limits);
    return limits.rlim_cur;
  };
  return std::min({physical, MemoryLimit{soft_limit(RLIMIT_DATA), bytes_in(own, "VmData:")},
                   MemoryLimit{soft_limit(RLIMIT_AS), bytes_in(own, "VmSize:"), true}},
                  [](MemoryLimit one, MemoryLimit other) { return room(one) < room(other); });
}

Bytes available_temporary_disk() {
  struct statfs disk{};
  if (::statfs(temporary_folder().c_str(), &disk) != 0 || disk.f_type == TMPFS_MAGIC) return 0;
  return disk.f_bavail * disk.f_bsize;
}

}  // namespace heaproot
