// The questions that can be asked of heaps. Each returns data and prints nothing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/analysis_options.h"
#include "reports/report.h"
#include "reports/view_options.h"

namespace heaproot {

struct QueryOptions : AnalysisOptions, ViewOptions {};

/// `smallest`: unless given, 1 KB or 0.5% of all growth, whichever is more.
Result<Report> diff_report(const std::vector<std::string>& paths, std::optional<Bytes> smallest,
                           const QueryOptions& options);

}  // namespace heaproot
