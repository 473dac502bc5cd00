#include "reports/triage/findings_view.h"

#include <gmock/gmock.h>

namespace heaproot {
namespace {

using ::testing::ElementsAre;

Findings findings_of_one_event() {
  return {{.code = FindingCode::LeakSuspect,
           .subject = "Feed.Changed",
           .message = "holds",
           .evidence = {"evidence"},
           .advice = "unsubscribe"},
          {.code = FindingCode::Pinning, .subject = "pinned handles", .message = "pins", .advice = "free"},
          {.code = FindingCode::ManySubscribers,
           .subject = "Feed.Changed",
           .message = "subscribers",
           .advice = "unsubscribe"}};
}

TEST(FindingsView, AnnotationLinesFollowMergedMessagesAndPrecedeTheAdvice) {
  const std::vector<Annotation> annotations = {{.lines = {"allocated here"}}};
  const ItemList list = findings_list(findings_of_one_event(), {}, annotations);
  ASSERT_EQ(list.items.size(), 2U);
  EXPECT_THAT(list.items[0].lines(), ElementsAre("holds", "evidence", "subscribers", "allocated here", "unsubscribe"));
  EXPECT_THAT(list.items[1].lines(), ElementsAre("pins", "free"));
}

TEST(FindingsView, AnnotationMembersEndTheirOwnFinding) {
  const std::vector<Annotation> annotations = {{}, {.members = {{"allocations", 7}}}};
  const Json rows = findings_json(findings_of_one_event(), annotations);
  ASSERT_EQ(rows.size(), 3U);
  EXPECT_FALSE(rows[0].contains("allocations"));
  EXPECT_EQ(rows[1].back(), 7);
  EXPECT_FALSE(rows[2].contains("allocations"));
}

}  // namespace
}  // namespace heaproot
