// What Windows writes and Wine does not.
#include "dumpreader/sources/minidump.h"

#include <gmock/gmock.h>

#include <random>

#include "base/cursor.h"
#include "dumpreader/runtimes/open_heap.h"
#include "tests/support/built_minidump.h"
#include "tests/support/scratch_folder.h"

namespace heaproot::testing {
namespace {

using ::testing::HasSubstr;

Result<Target> open_built(const std::string& bytes) {
  HR_TRY(file, File::open(ScratchFolder().write("dump", bytes)));
  return open_minidump(std::move(file));
}

std::string memory_at(const Target& target, Address address, size_t size) {
  std::vector<uint8_t> bytes(size);
  bytes.resize(target.memory->read(address, bytes));
  return std::string(as_text(bytes));
}

TEST(Minidump, KeepsTheCommittedRegionsOfTheMemoryInfoStream) {
  const auto region = [](uint64_t start, uint32_t state, uint32_t protect, uint32_t type) {
    return packed(start, start, 0U, 0U, uint64_t{0x2000}, state, protect, type, 0U);
  };
  BuiltDump dump;
  dump.stream(16, packed(16U, 48U, uint64_t{3}) + region(0x30000, 0x1000, 0x20, 0x1000000) +
                      region(0x20000, 0x2000, 0, 0x20000) + region(0x10000, 0x1000, 4, 0x20000));
  const Target target = open_built(dump.bytes()).value();
  ASSERT_EQ(target.regions.size(), 2);
  EXPECT_TRUE(target.regions_are_committed && target.regions[1].executable && target.regions[1].is_view);
  EXPECT_EQ(target.anonymous_memory().range_at(0x10000).end, 0x12000);
  EXPECT_EQ(target.anonymous_memory().bytes(), 0x2000);
}

TEST(Minidump, ReadsEveryStreamOfACrashDump) {
  const Target target = open_built(crash_dump().bytes()).value();
  EXPECT_EQ(std::tuple(target.os, target.arch, target.pid, target.missing_bytes),
            std::tuple(Os::Windows, Arch::X64, 4711U, 0U));
  EXPECT_EQ(target.executable, "C:\\Café\\app.exe");
  const NativeModule& program = target.modules.at(1);
  EXPECT_EQ(std::tuple(program.range.start, program.pe_image_size, program.pe_timestamp),
            std::tuple(kHigh, 0x1000U, 0x5EED0000U));
  EXPECT_EQ(as_text(program.codeview), "RSDS0123456789abcdef");
  const NativeThread& thread = target.threads.at(0);
  EXPECT_EQ(std::tuple(thread.id, thread.instruction_pointer), std::tuple(44U, kHigh + 5));
  EXPECT_EQ(memory_at(target, thread.stack_pointer, 9), "stack");
  EXPECT_EQ(memory_at(target, kHigh, 9), "heap");
  const Crash crash = target.crash.value_or(Crash());
  EXPECT_EQ(std::tuple(crash.code, crash.thread, crash.fault_address, crash.instruction_pointer),
            std::tuple(0xC0000005, 44U, 0x18U, kHigh + 9));
}

TEST(Minidump, MadeUpBreakpointIsNoCrash) {
  BuiltDump dump;
  dump.stream(6, packed(44U, 0U, 0x80000003U) + std::string(156, 0));
  EXPECT_FALSE(open_built(dump.bytes()).value().crash);
}

TEST(Minidump, ReadsMemoryBeyondFourGigabytesOfFile) {
  constexpr uint64_t kLarge = 5 * kGiB + 1;
  BuiltDump dump;
  dump.stream(3,
              packed(1U) + dump.thread(4, 0, x64_context(kHigh, 0), packed(kHigh - 1, 5U, 1U)));  // A wrapped offset.
  dump.stream(9, packed(uint64_t{2}, dump.end() + 49, uint64_t{0x10000}, kLarge, kHigh, uint64_t{4}));
  const ScratchFolder folder;
  const std::string path = folder.write("dump", dump.bytes(2));
  std::filesystem::resize_file(path, dump.end() + kLarge);
  std::ofstream(path, std::ios::binary | std::ios::app) << "last";
  const Target target = open_minidump(File::open(path).value()).value();
  EXPECT_EQ(memory_at(target, kHigh, 9), "last");
  EXPECT_EQ(target.missing_bytes, 0);
}

TEST(Minidump, HighAddressesOfA32BitProcessLoseTheirSignExtension) {
  BuiltDump dump(kX86);
  dump.stream(8, packed(1U) + dump.thread(4, 0, x86_context(0xFFF00000, 0x401000)) + std::string(16, 0));
  dump.stream(5, packed(1U, 0xFFFF'FFFF'FFF0'0000) + dump.put("high"));
  const Target target = open_built(dump.bytes()).value();
  EXPECT_EQ(target.pointer_size, 4);
  EXPECT_EQ(memory_at(target, target.threads.at(0).stack_pointer, 4), "high");
}

TEST(Minidump, Wow64ProcessOpensAsX86) {
  BuiltDump dump;
  dump.modules({"app.exe", "C:\\Windows\\System32\\WOW64.DLL"});
  dump.stream(3, packed(2U) + dump.thread(4, 0x20000, x64_context(0x9000, kHigh)) +
                     dump.thread(8, 0, x64_context(0x6000, 0x402000, 0x23)));
  dump.stream(5, packed(2U, uint64_t{0x20000 + 0x1480}) + dump.put(packed(uint64_t{0}, uint64_t{0x30000})) +
                     packed(uint64_t{0x30000}) + dump.put(packed(0x014C0000U) + x86_context(0x5000, 0x401000)));
  const Target target = open_built(dump.bytes()).value();
  EXPECT_EQ(std::tuple(target.arch, target.pointer_size), std::tuple(Arch::X86, 4U));
  EXPECT_EQ(target.threads.at(0).stack_pointer, 0x5000);
  EXPECT_EQ(target.threads.at(1).stack_pointer, 0x6000);
}

TEST(Minidump, EveryCutIsAnErrorOrCountsWhatIsMissing) {
  const std::string whole = crash_dump().bytes();
  for (size_t size = 4; size < whole.size(); size += 7) {
    const Result<Target> target = open_built(whole.substr(0, size));
    EXPECT_TRUE(target ? target->missing_bytes == whole.size() - size : target.error().code == ErrorCode::Truncated)
        << size;
  }
  EXPECT_THAT(open_built(BuiltDump().bytes(2)).error().message, HasSubstr("no list of its memory"));
}

TEST(Minidump, DamageNeverYieldsARuntime) {
  std::mt19937 random(6);
  const std::string whole = crash_dump().bytes();
  for (int round = 0; round < 300; ++round) {
    std::string damaged = whole;
    for (int change = 0; change < 24; ++change)
      damaged[random() % damaged.size()] = static_cast<char>(random() % 2 == 0 ? 0xFF : random());
    const Result<Target> target = open_built(damaged);
    if (!target) continue;
    MemoryReader memory(*target->memory, target->pointer_size);
    EXPECT_FALSE(find_runtime(*target, memory));
  }
}

TEST(Minidump, OtherRuntimesAndPlatformsAreRefusedByName) {
  const auto refusal = [](const std::string& library, uint16_t processor = kAmd64) {
    BuiltDump dump(processor);
    dump.modules({"app.exe", library});
    const Target target = open_built(dump.bytes()).value();
    MemoryReader memory(*target.memory, target.pointer_size);
    const Error error = find_runtime(target, memory).error();
    return std::string(code_name(error.code)) + ": " + error.message;
  };
  EXPECT_THAT(refusal("v4.0.30319\\CLR.dll"), HasSubstr("unsupported_runtime: this process runs .NET Framework"));
  EXPECT_THAT(refusal("mscorwks.dll"), HasSubstr(".NET Framework"));
  EXPECT_THAT(refusal("mono-2.0-bdwgc.dll"), HasSubstr("runs Mono"));
  EXPECT_THAT(refusal("coreclr.dll", 12), HasSubstr("unsupported_runtime: this is a windows arm64 process"));
  EXPECT_THAT(refusal("CoreCLR.dll"), HasSubstr("no_heap"));
  EXPECT_THAT(refusal("notclr.dll"), HasSubstr("no_clr"));
  EXPECT_THAT(open_built(BuiltDump(kAmd64, 0x8101).bytes()).error().message, HasSubstr("macOS"));
}

}  // namespace
}  // namespace heaproot::testing
