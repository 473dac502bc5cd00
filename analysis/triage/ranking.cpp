#include "analysis/triage/ranking.h"

#include <algorithm>
#include <tuple>

namespace heaproot {

Findings rank_findings(Findings findings, std::span<const DumpDamage> damage) {
  const bool half_moved = std::ranges::count(damage, DamageKind::CollectionUnderWay, &DumpDamage::kind) > 0;
  for (Finding& finding : findings) {
    if (finding.code == FindingCode::Crash || damage.empty()) continue;
    finding.confidence = std::max(finding.confidence, half_moved ? Confidence::Possible : Confidence::Likely);
  }
  // That memory is native says less than whose it is.
  const bool has_native_cause = std::ranges::any_of(findings, [](const Finding& finding) {
    return finding.native > finding.bytes ||
           (finding.code >= FindingCode::ManyThreads && finding.code <= FindingCode::GeneratedCode &&
            finding.severity != Severity::Note);
  });
  // A sure finding comes before a larger one that may be by design. A hang is the cause of what piles up behind it.
  std::ranges::stable_sort(findings, {}, [&](const Finding& finding) {
    const bool is_hang =
        std::holds_alternative<HangDetails>(finding.details) && finding.confidence != Confidence::Possible;
    return std::tuple(finding.code != FindingCode::Crash, finding.severity,
                      is_hang ? finding.code : FindingCode::Exceptions,
                      finding.code == FindingCode::NativeMemory && has_native_cause,
                      finding.confidence == Confidence::Possible, ~(finding.bytes + finding.native), ~finding.count);
  });
  return findings;
}

TriageVerdict verdict_of(const Findings& ranked, std::span<const DumpDamage> damage) {
  if (ranked.empty() || ranked.front().severity == Severity::Note)
    return damage.empty() ? TriageVerdict::Healthy : TriageVerdict::Incomplete;
  const Finding& worst = ranked.front();
  if (worst.code == FindingCode::Crash) return TriageVerdict::Crashed;
  if (worst.severity == Severity::Critical) return TriageVerdict::Critical;
  return worst.confidence == Confidence::Possible ? TriageVerdict::PossibleProblem : TriageVerdict::Problem;
}

}  // namespace heaproot
