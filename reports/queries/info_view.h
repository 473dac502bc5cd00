// The report of `info`.
#pragma once

#include "analysis/queries/input_info.h"
#include "reports/report.h"

namespace heaproot {

Report info_report(const InputInfo& info);

}  // namespace heaproot
