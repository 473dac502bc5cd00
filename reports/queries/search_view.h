// The answer of `search`.
#pragma once

#include "analysis/queries/heap_search.h"
#include "reports/report.h"

namespace heaproot {

Report search_report(const SearchAnswer& answer);

}  // namespace heaproot
