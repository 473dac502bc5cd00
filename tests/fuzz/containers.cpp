// ELF cores and minidumps, bare or compressed or in an archive.
#include "reports/queries/info_view.h"
#include "reports/threads/threads_report.h"
#include "tests/fuzz/targets.h"
#include "tests/support/built_core.h"
#include "tests/support/built_minidump.h"

namespace heaproot::fuzz {
namespace {

bool run_containers(ByteView input) {
  const std::string path = file_of(input);
  if (!draw(describe_input(path, {}).map(info_report))) return false;
  const Result<ThreadsAnswer> threads = locate_threads(path, {});
  return threads && draw(threads_report(*threads, {}));
}

std::vector<std::string> container_seeds() {
  testing::BuiltDump with_runtime;
  with_runtime.modules({"C:\\app.exe", "C:\\shared\\Microsoft.NETCore.App\\8.0.1\\coreclr.dll"});
  with_runtime.stream(9, testing::packed(uint64_t{1}, uint64_t{32}, testing::kHigh - 0x10000, uint64_t{256}));
  with_runtime.stream(16, testing::packed(16U, 48U, uint64_t{1}, testing::kHigh, testing::kHigh, 0U, 0U, uint64_t{4096},
                                          0x1000U, 4U, 0x20000U, 0U));
  const std::string core = testing::small_core(3);
  return {core, testing::gzip(core), testing::zstd(core), testing::crash_dump().bytes(), with_runtime.bytes(2)};
}

}  // namespace

Target containers_target() { return {"containers", run_containers, container_seeds}; }

}  // namespace heaproot::fuzz
