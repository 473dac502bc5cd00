#include <gtest/gtest.h>

#include "reports/type_pattern.h"
#include "reports/typed_values.h"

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

TEST(TypePattern, AcceptsCSharpSpellings) {
  const std::string dictionary =
      "System.Collections.Generic.Dictionary<System.String, System.Collections.Generic.List<System.Int32>>";
  for (const char* pattern : {"Dictionary<string,List<int>>", "dictionary", "Dictionary<,>", "Dictionary`2",
                              "System.Collections.*", "*<int>*", "Generic.Dictionary<string, *>"}) {
    EXPECT_TRUE(TypePattern(pattern).matches(dictionary)) << pattern;
  }
  for (const char* pattern : {"List", "int", "Dictionary<string,List<long>>", "ictionary", "Dictionary[]"}) {
    EXPECT_FALSE(TypePattern(pattern).matches(dictionary)) << pattern;
  }
  EXPECT_TRUE(TypePattern("byte[]").matches("System.Byte[]"));
  EXPECT_TRUE(TypePattern("int?[]").matches("System.Nullable<System.Int32>[]"));
  EXPECT_TRUE(TypePattern("Shop.Cart.Line").matches("Shop.Cart+Line"));
  EXPECT_TRUE(TypePattern("Shop.Cart+<>c").matches("Shop.Cart+<>c"));
  EXPECT_FALSE(TypePattern("Order").matches("Shop.BackOrder"));
  EXPECT_FALSE(TypePattern("Order").matches("Shop.Order[]"));
}

TEST(TypePattern, SuggestsNearNames) {
  EXPECT_EQ(nearest_names("CartSesion", {"Shop.Quote", "Shop.CartSession"}, 3),
            std::vector<std::string>{"Shop.CartSession"});
}

}  // namespace
}  // namespace heaproot::testing
