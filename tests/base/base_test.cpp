#include <gtest/gtest.h>

#include <atomic>

#include "base/cursor.h"
#include "base/file.h"
#include "base/text.h"
#include "base/work.h"
#include "tests/support/scratch_folder.h"

namespace heaproot::testing {
namespace {

using namespace std::string_view_literals;

TEST(Cursor, StaysFailedAfterReadingPastTheEnd) {
  Cursor cursor(as_bytes("\x01\x02\x03"));
  EXPECT_EQ(cursor.u16(), 0x0201);
  EXPECT_TRUE(cursor.ok());
  EXPECT_EQ(cursor.u16(), 0);
  EXPECT_FALSE(cursor.seek(0).ok());
  EXPECT_FALSE(Cursor(as_bytes("abc")).fits(UINT64_MAX / 2 + 1, 2));
  Cursor unterminated(as_bytes("abc"));
  EXPECT_EQ(unterminated.c_string(), "");
  EXPECT_FALSE(unterminated.ok());
}

TEST(Text, DecodesUtf16) {
  EXPECT_EQ(utf16_to_utf8(as_bytes("a\0\xE9\0\xE5\x65\x3D\xD8\x00\xDE"sv)), "aé日😀");
  EXPECT_EQ(utf16_to_utf8(as_bytes("\x3D\xD8z\0"sv)), "\uFFFDz");
}

TEST(Text, KeepsEscapesAndBrokenUtf8OffTheTerminal) {
  EXPECT_EQ(printable("Größe日本語"), "Größe日本語");
  EXPECT_EQ(printable("\033[2J\xC2\x9B\xC0\xAF"), "\uFFFD[2J\uFFFD\uFFFD\uFFFD");
}

TEST(Text, FormatsFigures) {
  EXPECT_EQ(format_count(1234567), "1,234,567");
  EXPECT_EQ(format_bytes(999), "999 B");
  EXPECT_EQ(format_bytes(999'960), "1.0 MB");
  EXPECT_EQ(format_bytes_change(-16'040'000), "-16.0 MB");
}

TEST(Work, RunsEachTaskOnceAndPassesOnFailure) {
  const Work work{.threads = 3};
  std::atomic<size_t> sum = 0;
  work.for_each("", 100, [&](size_t index, unsigned) { sum += index; });
  EXPECT_EQ(sum, 4950);
  EXPECT_THROW(work.for_each("", 100, [](size_t, unsigned) { throw std::bad_alloc(); }), std::bad_alloc);
}

TEST(ReplaceFile, LeavesTheNewFileAndNothingElse) {
  const ScratchFolder folder;
  const std::string path = folder.write("out", "old");
  ASSERT_TRUE(replace_file(path, as_bytes("new"), std::filesystem::perms::owner_read));
  EXPECT_EQ(read_whole(path), "new");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
  EXPECT_EQ(replace_file(folder.path("absent/out"), {}, {}).error().code, ErrorCode::NotFound);
}

}  // namespace
}  // namespace heaproot::testing
