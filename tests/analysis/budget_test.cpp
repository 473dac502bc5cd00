#include "analysis/gate/budget.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <utf8.h>

#include <random>

#include "analysis/path_pattern.h"

namespace heaproot::testing {
namespace {

using ::testing::HasSubstr;

std::string reread(std::string_view bytes) {
  const Result<Budget> budget = parse_budget(bytes, "b.toml");
  return budget ? format_budget(*budget) : budget.error().message;
}

TEST(Budget, ReadsAsPeopleSaveIt) {
  const std::u16string wide = u"max_growth = \"5 MB\"\r\n\r\n[[allow]]\r\npath = \"A.b\"\r\nreason = \"café – €\"\r\n";
  const std::string expected = "max_growth = \"5 MB\"\n\n[[allow]]\npath = \"A.b\"\nreason = \"café – €\"\n";
  for (const std::u16string& text : {wide, u"\uFEFF" + wide}) {
    std::string little;
    std::string big;
    for (const char16_t unit : text) {
      little += {static_cast<char>(unit), static_cast<char>(unit >> 8)};
      big += {static_cast<char>(unit >> 8), static_cast<char>(unit)};
    }
    EXPECT_EQ(reread(little), expected);
    EXPECT_EQ(reread(big), expected);
  }
  EXPECT_EQ(reread("\uFEFF" + expected), expected);
  EXPECT_EQ(reread("max_growth=5mb # why\r[allow]\rpath='A.b'\rreason='caf\xE9 \x96 \x80'"), expected);
  for (const char* size : {"5000000", "5_000_000", "5 MB", "'5m'", "0.005GB", "\"5\u00A0MB\""})
    EXPECT_EQ(reread(std::string("max_growth = ") + size), "max_growth = \"5 MB\"\n") << size;
}

TEST(Budget, ValidUtf8IsReadAsUtf8) {
  const std::string allowance = "\n[[allow]]\npath = \"A.b\"\nreason = \"café\"\n";
  for (const char32_t pasted : {0x202A, 0x2028, 0x2066, 0x85}) {
    const Result<Budget> budget = parse_budget("# " + utf8::utf32to8(std::u32string(1, pasted)) + allowance, "b.toml");
    ASSERT_TRUE(budget) << budget.error().message;
    EXPECT_EQ(budget->allowances.at(0).reason, "café");
  }
}

// Under the sanitizers, this also proves that toml++ stays defined wherever a character stands.
TEST(Budget, AnyLetterSurvivesInTextAndIsNamedInErrors) {
  std::u32string letters = U"\u00A1\u0499\u049A\u2C5D\u2C5E\u3057\u3058\uFB25\uFB26\uFEFE\U0001F600";
  for (char32_t code = 0xE9; code < 0xD800; code += 509) letters += code;
  for (const char32_t code : letters) {
    const std::string letter = utf8::utf32to8(std::u32string(1, code));
    const Result<Budget> budget =
        parse_budget(fmt::format("[[allow]]\npath = '{0}'\nreason = \"\"\"a\\\n  {0}\"\"\"", letter), "b.toml");
    ASSERT_TRUE(budget) << budget.error().message;
    EXPECT_EQ(budget->allowances.at(0).reason, "a" + letter);
    for (const std::string& text : {letter + " = 1", "[" + letter + "]", "'" + letter + "' = 1"})
      EXPECT_THAT(reread(text), HasSubstr("'" + letter + "'"));
    for (const std::string& text : {"a = 1" + letter, "a = true" + letter, "a = [" + letter + "]"})
      EXPECT_THAT(reread(text), HasSubstr("line 1: "));
  }
}

TEST(Budget, ErrorsGiveTheLineAndTheCure) {
  for (const auto& [text, expected] : std::vector<std::pair<std::string, std::string>>{
           {"\nmax-growth = 1", "line 2: unknown key 'max-growth'; did you mean max_growth?"},
           {"[[alow]]", "line 1: unknown key 'alow'; did you mean allow?"},
           {"[[type]]\nname = 'A'\nmax_instance = 1",
            "line 3: unknown key 'max_instance' in [[type]]; did you mean max_instances?"},
           {"[[allow]]\nno_live = ['A']", "line 2: unknown key 'no_live' in [[allow]]; it belongs above"},
           {"[[allow]]\npath = 'A.b'", "line 1: this [[allow]] lacks its reason"},
           {"[[type]]\nname = 'A'", "line 1: this [[type]] sets no limit"},
           {"\n\nmax_growth = 1,5 MB", "line 3: the comma"},
           {"max_growth = '5 MX'", "line 1: '5 MX' is not a size"},
           {"max_growth = -1", "line 1: max_growth takes a size"},
           {"max_growth = 1.5", "line 1: max_growth takes a size"},
           {"größe = 1", "line 1"},
           {"no_live = [3]", "line 1: no_live takes text"},
           {"no_live = [“A”]", "straight quotes"},
           {"max_growth = 1\nmax_growth = 2", "line 2"}}) {
    EXPECT_THAT(reread(text), HasSubstr(expected));
  }
}

TEST(Budget, WhatIsWrittenReadsBackAndDamageNeverCrashes) {
  const std::string whole =
      "max_growth_per_round = 1234\nmax_root_growth = \"1 GB\"\nmax_sustained_growth = 0\nno_live = [\"A<B, C>\", "
      "\"D\"]\n"
      "\n[[root]]\npath = \"A.b -> C\"\nmax_growth = \"3 KB\"\n\n[[namespace]]\nname = \"N\"\nmax_instances = 5000\n"
      "\n[[allow]]\npath = \"x\"\nreason = \"a \\\"b\\\" \\\\\"\nmax_growth = 1\nmax_growth_per_round = 2\n";
  EXPECT_EQ(reread(whole), whole);
  std::mt19937 random(4);
  for (int round = 0; round < 500; ++round) {
    std::string damaged = whole;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    const Result<Budget> budget = parse_budget(damaged, "b.toml");
    if (budget) {
      EXPECT_EQ(reread(format_budget(*budget)), format_budget(*budget));
    } else {
      EXPECT_THAT(budget.error().message, HasSubstr("b.toml, line "));
    }
  }
}

PathStep field_step(const char* type, const char* name, StepKind kind = StepKind::Field) {
  return {.kind = kind, .field = {type, name}};
}

TEST(PathPattern, StepsMatchInOrderWithOthersBetween) {
  const RetentionPath path = {field_step("Shop.Program", "s_app", StepKind::Root),
                              field_step("Shop.Cache<Shop.Order>", "_items"),
                              {StepKind::Content, StepRole::Value},
                              type_step("Shop.Order")};
  for (const char* text :
       {"Program.s_app", "static Shop.Program.s_app", "Cache._items", "s_app->[value] -> Order", "Shop.Cache*"})
    EXPECT_TRUE(PathPattern(text).matches(path)) << text;
  for (const char* text : {"Order -> s_app", "Cache", "items", "Other.Cache._items", "s_app -> s_app"})
    EXPECT_FALSE(PathPattern(text).matches(path)) << text;
}

TEST(PathPattern, DraftsLeaveOutNumberingAndTheFrameworksInsides) {
  GrowthRoot root{.name = "System.Threading.TimerQueue._shortTimers (Shop.Job)",
                  .field = {"System.Threading.TimerQueue", "_shortTimers"}};
  root.path = {field_step("System.Threading.TimerQueue", "Instances", StepKind::Root),
               {StepKind::Content, StepRole::Element},
               {.kind = StepKind::Field, .field = root.field},
               {StepKind::Content, StepRole::CallbackState},
               field_step("<>f__AnonymousType3<Shop.Job>", "Job"),
               field_step("Shop.Holder<<>f__AnonymousType3<Shop.Job>>", "_last"),
               type_step("Shop.Job")};
  root.path[4].in_application = root.path[5].in_application = true;
  root.application_type = TypeChange{.source_name = "Shop.Job"};
  EXPECT_EQ(stable_pattern(root), root.field.full() + " -> Shop.Holder._last -> Shop.Job");
  EXPECT_TRUE(PathPattern(stable_pattern(root)).matches(root.path));
}

}  // namespace
}  // namespace heaproot::testing
