// Findings as JSON and as a numbered list.
#pragma once

#include <span>

#include "analysis/triage/inspections/finding.h"
#include "reports/annotation.h"
#include "reports/view_options.h"

namespace heaproot {

/// The spelling in JSON, which never changes.
std::string_view finding_code_name(FindingCode code);

/// `annotations` is parallel to `findings`, and may be shorter or longer.
Json findings_json(std::span<const Finding> findings, std::span<const Annotation> annotations);
/// Findings with the same subject and advice are one thing to fix, and share an item.
ItemList findings_list(std::span<const Finding> findings, const ViewOptions& options,
                       std::span<const Annotation> annotations);

/// Null if the crashed thread has thrown nothing.
Json crash_exception_json(const CrashDetails& details);

}  // namespace heaproot
