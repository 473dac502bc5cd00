#include "base/typed_values.h"

#include <gtest/gtest.h>

namespace heaproot::testing {
namespace {

TEST(TypedValues, SizesAsPeopleTypeThem) {
  EXPECT_EQ(parse_size("512"), 512);
  EXPECT_EQ(parse_size("10MB"), 10'000'000);
  EXPECT_EQ(parse_size(" 10 MiB"), 10 * kMiB);
  EXPECT_EQ(parse_size("1.5g"), 1'500'000'000);
  EXPECT_EQ(parse_size("64Ki"), 64 * kKiB);
  for (const char* text : {"", "MB", "-1", "1,5 MB", "ten", "5 XB", "inf", "nan", "1e3", "99999999999 TB"})
    EXPECT_FALSE(parse_size(text)) << text;
}

TEST(TypedValues, DurationsAsPeopleTypeThem) {
  using namespace std::chrono_literals;
  EXPECT_TRUE(parse_duration("250ms", 1s) == 250ms);
  EXPECT_TRUE(parse_duration("1.5 Min", 1s) == 90s);
  EXPECT_TRUE(parse_duration("30", 1s) == 30s);
  for (const char* text : {"", "0", "-1s", "soon", "5 days", "nan"}) EXPECT_FALSE(parse_duration(text, 1s)) << text;
}

TEST(TypedValues, AddressesAsDebuggersPrintThem) {
  for (const char* text : {"0x7f3a2c001f48", "00007F3A2C001F48", "00007f3a`2c001f48", "0X7F3A2C001F48"})
    EXPECT_EQ(parse_address(text), 0x7F3A2C001F48) << text;
  for (const char* text : {"", "0x", "xyz", "-1", "11112222333344445"}) EXPECT_FALSE(parse_address(text)) << text;
}

}  // namespace
}  // namespace heaproot::testing
