// The report of `dominators`.
#pragma once

#include "analysis/queries/top_dominators.h"
#include "reports/report.h"
#include "reports/view_options.h"

namespace heaproot {

Report dominators_report(const TopDominators& answer, const ViewOptions& view);

}  // namespace heaproot
