// A thread may be stopped at any instruction, which a dump of blocked threads never shows.
#include "dumpreader/stacks/unwind.h"

#include <gtest/gtest.h>

#include "base/cursor.h"
#include "tests/fuzz/targets.h"
#include "tests/support/bytes_memory.h"

namespace heaproot {
namespace {

constexpr Address kCallerSp = 0x10040;
constexpr Address kCallerFp = 0x10100;
constexpr Address kReturnAddress = 0x7777;

struct Stop {
  uint32_t offset;
  Address sp;
  Address fp;
};

/// `slots` are the two words below the caller's stack pointer.
void expect_caller(auto unwind, const std::vector<uint8_t>& image, Function function, std::array<Address, 2> slots,
                   const std::vector<Stop>& stops) {
  std::array<Address, 8> words{};
  std::ranges::copy(slots, words.end() - 2);
  const testing::BytesMemory bytes(kCallerSp - sizeof words,
                                   {reinterpret_cast<const uint8_t*>(words.data()), sizeof words});
  MemoryReader stack(bytes, 8);
  for (const auto [offset, sp, fp] : stops) {
    const FrameRegisters registers{offset, sp, fp, kReturnAddress, true};
    const FrameRegisters caller =
        unwind(function, offset, registers, fuzz::reader_of(image), stack).value_or(Unwound()).caller;
    EXPECT_EQ(std::tuple(caller.ip, caller.sp, caller.fp), std::tuple(kReturnAddress, kCallerSp, kCallerFp)) << offset;
  }
}

TEST(Unwind, FindsTheCallerAtEveryInstructionOnX64) {
  const std::vector<uint8_t> image = {0x55,                       // 0: push rbp
                                      0x53,                       // 1: push rbx
                                      0x48, 0x83, 0xEC, 0x18,     // 2: sub rsp, 24
                                      0xE9, 0,    0,    0,    0,  // 6: jmp to the next instruction
                                      0x48, 0x83, 0xC4, 0x18,     // 11: add rsp, 24
                                      0x5B,                       // 15: pop rbx
                                      0x5D,                       // 16: pop rbp
                                      0xE9, 0,    1,    0,    0,  // 17: jmp to another function
                                      0xC3, 0,                    // 22: ret
                                      1,    6,    3,    0,    6, 0x22, 2, 0x30, 1, 0x50};
  expect_caller(unwind_x64, image, {0, 23, 24}, {kCallerFp, kReturnAddress},
                {{0, kCallerSp - 8, kCallerFp},
                 {1, kCallerSp - 16, kCallerFp},
                 {2, kCallerSp - 24, 0},
                 {6, kCallerSp - 48, 0},
                 {11, kCallerSp - 48, 0},
                 {15, kCallerSp - 24, 0},
                 {16, kCallerSp - 16, 0},
                 {17, kCallerSp - 8, kCallerFp},
                 {22, kCallerSp - 8, kCallerFp}});
}

TEST(Unwind, FindsTheCallerAtEveryInstructionOnArm64) {
  // sub sp, sp, 48; stp fp, lr, [sp, 32]; add fp, sp, 32; the body; ldp fp, lr, [sp, 32]; add sp, sp, 48; ret.
  // The epilog is instruction 4, and shares the codes from the third byte on.
  const std::vector<uint8_t> data = {7, 0, 0x40, 0x10, 4, 0, 0x80, 0, 0xE2, 4, 0x44, 3, 0xE4, 0xE4, 0xE4, 0xE4};
  const Address own_fp = kCallerSp - 16;
  expect_caller(unwind_arm64, data, {0, 28, 0}, {kCallerFp, kReturnAddress},
                {{0, kCallerSp, kCallerFp},
                 {4, kCallerSp - 48, kCallerFp},
                 {8, kCallerSp - 48, kCallerFp},
                 {12, kCallerSp - 480, own_fp},
                 {16, kCallerSp - 48, own_fp},
                 {20, kCallerSp - 48, kCallerFp},
                 {24, kCallerSp, kCallerFp}});
}

}  // namespace
}  // namespace heaproot
