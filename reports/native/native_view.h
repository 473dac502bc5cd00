// A crash and the positions of threads as parts of a report, for `info`, `threads` and `triage`.
#pragma once

#include <optional>
#include <vector>

#include "analysis/native/crash_text.h"
#include "analysis/native/native_positions.h"
#include "reports/report.h"

namespace heaproot {

/// Null without a crash.
Json crash_json(const std::optional<ResolvedCrash>& resolved);
/// Two columns without titles.
Table crash_table(const ResolvedCrash& resolved);

/// Of the first `top` groups.
Json thread_groups_json(const std::vector<ThreadGroup>& groups, size_t top);
/// The first few.
std::string thread_ids_text(const std::vector<uint32_t>& ids);
Table thread_groups_table(const std::vector<ThreadGroup>& groups, size_t top);

}  // namespace heaproot
