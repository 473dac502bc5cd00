#include "dumpreader/sources/elf_core.h"

#include <gtest/gtest.h>

#include "base/cursor.h"
#include "dumpreader/sources/input_file.h"
#include "tests/support/built_core.h"
#include "tests/support/scratch_folder.h"

namespace heaproot::testing {
namespace {

Result<InputFile> open_bytes(const std::string& bytes) {
  return open_input_file(ScratchFolder().write("input", bytes), {});
}

Result<Target> open_core(const std::string& bytes) {
  HR_TRY(input, open_bytes(bytes));
  return open_elf_core(std::move(input.file));
}

std::string content_of(const InputFile& input) {
  std::vector<uint8_t> bytes(input.file.size());
  bytes.resize(input.file.read(0, bytes));
  return std::string(as_text(bytes));
}

TEST(ElfCore, ReadsMoreRangesThanItsHeaderCanCount) {
  const Target target = open_core(small_core(70'000)).value();
  std::array<uint8_t, 32> bytes{};
  EXPECT_EQ(target.memory->read(0x1000 + 32 * 69'999, bytes), 16);  // What has no bytes in the file is not zero.
  EXPECT_EQ(bytes[15], 69'999 % 256);
  EXPECT_EQ(target.threads.at(0).id, 77);
  EXPECT_EQ(target.missing_bytes, 0);
}

TEST(ElfCore, EveryCutIsAnErrorOrCountsWhatIsMissing) {
  const std::string core = small_core(3);
  for (size_t size = 4; size < core.size(); size += 3) {
    const Result<Target> target = open_core(core.substr(0, size));
    if (target) {
      EXPECT_EQ(target->missing_bytes, core.size() - size);
    } else {
      EXPECT_EQ(target.error().code, ErrorCode::Truncated) << size;
    }
  }
}

TEST(ElfCore, DamagedHeadersNeverYieldMoreThanTheFileHolds) {
  std::mt19937 random(7);
  for (int round = 0; round < 500; ++round) {
    std::string core = small_core(3);
    for (int left = 4; left > 0; --left) core[random() % 400] = static_cast<char>(random());
    const Result<Target> target = open_core(core);
    for (const AddressRange range : target ? target->memory->captured({0, UINT64_MAX}) : std::vector<AddressRange>()) {
      ASSERT_LE(range.size(), 4 * core.size());
      std::vector<uint8_t> bytes(range.size());
      ASSERT_EQ(target->memory->read(range.start, bytes), range.size());
    }
  }
}

TEST(InputFile, UnpacksStreamsInSeveralMembersWithRunsOfZeros) {
  const std::string first = small_core(9000);
  const std::string second(size_t{1024} * 1024, '\0');
  for (const auto pack : {gzip, zstd}) {
    const InputFile input = open_bytes(pack(first) + pack(second)).value();
    EXPECT_EQ(input.format, FileFormat::Elf);
    EXPECT_FALSE(input.cut_off);
    EXPECT_TRUE(content_of(input) == first + second);
  }
}

TEST(InputFile, CutStreamGivesWhatItHolds) {
  const std::string core = small_core(30'000);
  for (const auto pack : {gzip, zstd}) {
    const std::string packed = pack(core);
    const InputFile input = open_bytes(packed.substr(0, packed.size() / 2)).value();
    EXPECT_TRUE(input.cut_off);
    EXPECT_GT(input.file.size(), core.size() / 4);
    EXPECT_TRUE(core.starts_with(content_of(input)));
  }
}

TEST(InputFile, RefusesAWrongChecksumAndEndlessNesting) {
  std::string packed = gzip(small_core(3));
  packed[packed.size() - 6] ^= 1;
  EXPECT_EQ(open_bytes(packed).error().code, ErrorCode::Corrupt);
  EXPECT_EQ(open_bytes(gzip(zstd(gzip(zstd(small_core(3)))))).error().code, ErrorCode::LimitExceeded);
}

}  // namespace
}  // namespace heaproot::testing
