// Puts findings in the order in which to act on them, and says what they add up to.
#pragma once

#include <span>

#include "analysis/triage/damage.h"
#include "analysis/triage/inspections/finding.h"

namespace heaproot {

enum class TriageVerdict : uint8_t {
  Healthy,
  /// Nothing is wrong in the part of a damaged dump that could be read.
  Incomplete,
  /// The worst finding is a warning that may be by design.
  PossibleProblem,
  /// The worst finding is a warning that is likely or certain.
  Problem,
  Critical,
  Crashed,
};

/// Worst first. Damage makes every finding but a crash less sure.
Findings rank_findings(Findings findings, std::span<const DumpDamage> damage);

TriageVerdict verdict_of(const Findings& ranked, std::span<const DumpDamage> damage);

}  // namespace heaproot
