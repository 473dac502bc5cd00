#include "analysis/type_pattern.h"

#include <gtest/gtest.h>

namespace heaproot::testing {
namespace {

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

TEST(TypePattern, ANameMatchesItself) {
  constexpr std::string_view kFromGcdump = "Dictionary<String, String> s_names";
  EXPECT_TRUE(TypePattern(kFromGcdump).matches(kFromGcdump));
}

}  // namespace
}  // namespace heaproot::testing
