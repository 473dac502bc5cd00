#include <gmock/gmock.h>

#include "dumpreader/sources/live/memory_limits.h"
#include "dumpreader/sources/live/refusal.h"
#include "tests/support/scratch_folder.h"

namespace heaproot::testing {
namespace {

using ::testing::HasSubstr;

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

TEST(MemoryLimits, VersionOneInsideAContainer) {
  const ScratchFolder root;
  put(root, "proc/7/cgroup", "5:cpu:/x\n4:memory:/docker/abc\n");
  put(root, "sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_FALSE(cgroup_limit("7", root.path()));
  put(root, "sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
  EXPECT_EQ(cgroup_limit("7", root.path()).value().limit, 4096);
}

TEST(Refusal, NamesItsCause) {
  EXPECT_THAT(explain_refusal({.own_user = 1000, .target_user = 33}).message, HasSubstr("uid 33"));
  EXPECT_THAT(explain_refusal({.yama_scope = 1}).message, HasSubstr("ptrace_scope is 1"));
  EXPECT_THAT(explain_refusal({.has_ptrace_capability = true, .yama_scope = 3}).message, HasSubstr("Yama forbids"));
  EXPECT_THAT(explain_refusal({.has_ptrace_capability = true, .tracer = 99}).message, HasSubstr("process 99"));
  EXPECT_THAT(explain_refusal({.has_ptrace_capability = true, .yama_scope = 1}).message, HasSubstr("seccomp"));
  EXPECT_THAT(explain_refusal({}).message, HasSubstr("CAP_SYS_PTRACE"));
}

}  // namespace
}  // namespace heaproot::testing
