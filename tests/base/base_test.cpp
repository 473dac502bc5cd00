#include <gtest/gtest.h>

#include <atomic>

#include "base/cursor.h"
#include "base/file.h"
#include "base/memory_need.h"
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

TEST(Text, ReplacesEachUnpairedSurrogateAndEachInvalidByte) {
  EXPECT_EQ(utf16_to_utf8(as_bytes("\x00\xDE\x3D\xD8\x3D\xD8\x00\xDE\x3D\xD8z"sv)), "\uFFFD\uFFFD😀\uFFFD");
  // Cut short, a surrogate, and beyond U+10FFFF.
  EXPECT_EQ(printable("\xE6\x97z\xED\xA0\x80"), "\uFFFD\uFFFDz\uFFFD\uFFFD\uFFFD");
  EXPECT_EQ(printable("\xF4\x90\x80\x80z\xF0\x9F"), "\uFFFD\uFFFD\uFFFD\uFFFDz\uFFFD\uFFFD");
  EXPECT_EQ(utf8_to_utf16("aé日😀\xFFz"), u"aé日😀\uFFFDz");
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

TEST(ReplaceFile, TakesTheLongestName) {
  const ScratchFolder folder;
  const std::string path = folder.path(std::string(255, 'n'));
  ASSERT_TRUE(replace_file(path, as_bytes("new"), kOwnerOnly));
  EXPECT_EQ(read_whole(path), "new");
}

TEST(OutputFile, ReplacesTheOldFileOnlyWhenCommitted) {
  const ScratchFolder folder;
  const std::string path = folder.write("out", "old");
  for (const bool commit : {false, true}) {
    Result<OutputFile> file = OutputFile::create(path, kOwnerOnly);
    ASSERT_TRUE(file && file->append(as_bytes("one ")) && file->append(as_bytes("two")));
    EXPECT_EQ(read_whole(path), "old");
    EXPECT_TRUE(!commit || file->commit());
  }
  EXPECT_EQ(read_whole(path), "one two");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(File, AppendedZerosTakeNoRoomAndReadBack) {
  Result<File> file = File::temporary();
  ASSERT_TRUE(file);
  EXPECT_EQ(file->append(as_bytes("a\0"sv)).value(), 2U);
  EXPECT_EQ(file->append(as_bytes("\0\0\0"sv)).value(), 0U);
  EXPECT_EQ(file->append(as_bytes("\0b"sv)).value(), 2U);
  std::vector<uint8_t> content(file->size());
  EXPECT_EQ(file->read(0, content), 7U);
  EXPECT_EQ(as_text(content), "a\0\0\0\0\0b"sv);
}

TEST(OutOfMemory, HasItsOwnCodeButIsALimitInJson) {
  EXPECT_EQ(out_of_memory().code, ErrorCode::OutOfMemory);
  EXPECT_EQ(code_name(ErrorCode::OutOfMemory), "limit_exceeded");
}

}  // namespace
}  // namespace heaproot::testing
