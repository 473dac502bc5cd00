// The report of `triage`: the verdict, where the memory is, the damage, and the findings.
#pragma once

#include <span>

#include "analysis/triage/triage.h"
#include "reports/annotation.h"
#include "reports/view_options.h"

namespace heaproot {

/// `annotations` is parallel to `answer.findings`, and may end before it.
Report triage_report(const TriageAnswer& answer, const ViewOptions& view, std::span<const Annotation> annotations = {});

}  // namespace heaproot
