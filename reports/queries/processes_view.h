// The report of `ps`.
#pragma once

#include "analysis/queries/process_list.h"
#include "reports/report.h"

namespace heaproot {

Report processes_report(const ProcessList& list);

}  // namespace heaproot
