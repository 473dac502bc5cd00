#include <gmock/gmock.h>

#include "analysis/triage/ranking.h"

namespace heaproot {
namespace {

using ::testing::ElementsAre;

template <typename Member>
std::vector<Member> each_of(const Findings& findings, Member Finding::* member) {
  std::vector<Member> values;
  for (const Finding& finding : findings) values.push_back(finding.*member);
  return values;
}

TEST(TriageRanking, CrashThenSeverityThenSurenessThenSize) {
  const Findings ranked =
      rank_findings({{.code = FindingCode::UncollectedGarbage, .severity = Severity::Note, .bytes = 900},
                     {.code = FindingCode::LeakSuspect, .confidence = Confidence::Possible, .bytes = 800},
                     {.code = FindingCode::Pinning, .bytes = 10},
                     {.code = FindingCode::ManyTimers, .confidence = Confidence::Likely, .bytes = 20},
                     {.code = FindingCode::Exceptions, .severity = Severity::Critical, .bytes = 5},
                     {.code = FindingCode::Crash, .severity = Severity::Critical}},
                    {});
  EXPECT_THAT(each_of(ranked, &Finding::code),
              ElementsAre(FindingCode::Crash, FindingCode::Exceptions, FindingCode::ManyTimers, FindingCode::Pinning,
                          FindingCode::LeakSuspect, FindingCode::UncollectedGarbage));
}

TEST(TriageRanking, DamageMakesAllButACrashLessSure) {
  const auto confidences = [](const Warning& warning) {
    const Findings findings = {{.code = FindingCode::Crash}, {.code = FindingCode::Pinning}};
    return each_of(rank_findings(findings, damage_of({warning})), &Finding::confidence);
  };
  EXPECT_THAT(confidences({"missing_symbols", "", false}), ElementsAre(Confidence::Certain, Confidence::Certain));
  EXPECT_THAT(confidences({"truncated", ""}), ElementsAre(Confidence::Certain, Confidence::Likely));
  EXPECT_THAT(confidences({"gc_in_progress", ""}), ElementsAre(Confidence::Certain, Confidence::Possible));
}

TEST(TriageRanking, TheWorstFindingDecidesTheVerdict) {
  const auto verdict = [](Severity severity, Confidence confidence) {
    return verdict_of({{FindingCode::LeakSuspect, severity, confidence}}, {});
  };
  EXPECT_EQ(verdict(Severity::Note, Confidence::Certain), TriageVerdict::Healthy);
  EXPECT_EQ(verdict(Severity::Warning, Confidence::Possible), TriageVerdict::PossibleProblem);
  EXPECT_EQ(verdict(Severity::Warning, Confidence::Likely), TriageVerdict::Problem);
  EXPECT_EQ(verdict(Severity::Critical, Confidence::Possible), TriageVerdict::Critical);
  EXPECT_EQ(verdict_of({{FindingCode::Crash, Severity::Critical}}, {}), TriageVerdict::Crashed);
  EXPECT_EQ(verdict_of({}, damage_of({{"truncated", ""}})), TriageVerdict::Incomplete);
}

}  // namespace
}  // namespace heaproot
