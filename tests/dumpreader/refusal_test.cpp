#include "dumpreader/sources/live/refusal.h"

#include <gmock/gmock.h>

namespace heaproot::testing {
namespace {

using ::testing::HasSubstr;

TEST(Refusal, NamesItsCause) {
  EXPECT_THAT(explain_refusal({.own_user = 1000, .target_user = 33}).message, HasSubstr("uid 33"));
  EXPECT_THAT(explain_refusal({.yama_scope = 1}).message, HasSubstr("ptrace_scope is 1"));
  EXPECT_THAT(explain_refusal({.has_ptrace_capability = true, .yama_scope = 3}).message, HasSubstr("Yama forbids"));
  EXPECT_THAT(explain_refusal({.has_ptrace_capability = true, .tracer = 99}).message, HasSubstr("process 99"));
  EXPECT_THAT(explain_refusal({.has_ptrace_capability = true, .yama_scope = 1}).message, HasSubstr("seccomp"));
  EXPECT_THAT(explain_refusal({}).message, HasSubstr("CAP_SYS_PTRACE"));
}

}  // namespace
}  // namespace heaproot::testing
