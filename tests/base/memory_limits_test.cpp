#include "base/memory_limits.h"

#include <gmock/gmock.h>

#include "tests/support/scratch_folder.h"

namespace heaproot::testing {
namespace {

void put(const ScratchFolder& root, const std::string& path, const std::string& text) {
  std::filesystem::create_directories(std::filesystem::path(root.path(path)).parent_path());
  root.write(path, text);
}

TEST(MemoryLimits, TightestCgroupAboveCounts) {
  const ScratchFolder root;
  put(root, "proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
  EXPECT_EQ(available_memory(root.path()), 8000 * kKiB);
  put(root, "proc/self/cgroup", "0::/pod/app\n");
  put(root, "sys/fs/cgroup/pod/app/memory.max", "max\n");
  put(root, "sys/fs/cgroup/pod/memory.max", "5000\n");
  put(root, "sys/fs/cgroup/pod/memory.current", "3000\n");
  put(root, "sys/fs/cgroup/pod/memory.stat", "active_file 7\ninactive_file 1000\n");
  EXPECT_EQ(available_memory(root.path()), 3000);
}

TEST(MemoryLimits, TheCeilingLeavesTheApplicationWhatItUses) {
  const ScratchFolder root;
  put(root, "proc/meminfo", "MemAvailable: 8000 kB\nSwapFree: 9000 kB\n");
  put(root, "proc/self/status", "RssAnon: 10 kB\n");
  EXPECT_EQ(memory_ceiling(root.path()).limit, 17'010 * kKiB);

  put(root, "proc/self/cgroup", "0::/\n");
  put(root, "sys/fs/cgroup/memory.max", std::to_string(500 * kKiB));
  put(root, "sys/fs/cgroup/memory.current", std::to_string(460 * kKiB));
  EXPECT_EQ(memory_ceiling(root.path()).limit, 50 * kKiB);
}

TEST(MemoryLimits, VersionOneInsideAContainer) {
  const ScratchFolder root;
  put(root, "proc/7/cgroup", "5:cpu:/x\n4:memory:/docker/abc\n");
  put(root, "sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_FALSE(cgroup_limit("7", root.path()));
  put(root, "sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
  EXPECT_EQ(cgroup_limit("7", root.path()).value().limit, 4096);
}

}  // namespace
}  // namespace heaproot::testing
