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

}  // namespace heaproot
