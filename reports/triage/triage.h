// What is wrong with this process? From one dump, which may be damaged.
#pragma once

#include "reports/queries/queries.h"

namespace heaproot {

/// A dump without a heap is an error, unless it shows a crash.
Result<Report> triage_report(const std::string& path, bool show_values, const QueryOptions& options);

}  // namespace heaproot
