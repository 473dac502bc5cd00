// The report of `types`.
#pragma once

#include "analysis/queries/type_counts.h"
#include "reports/report.h"

namespace heaproot {

Report types_report(const TypeCounts& counts);

}  // namespace heaproot
