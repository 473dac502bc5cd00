// Puts findings into a report, with the verdict that they add up to.
#pragma once

#include "reports/triage/finding.h"

namespace heaproot {

/// Worst first. What the report's warnings say was lost makes the findings less sure.
void add_findings(Findings findings, size_t top, Report& report);

/// What each kind of damage in `warnings` means for the conclusions.
Json damage_json(const Warnings& warnings);

}  // namespace heaproot
