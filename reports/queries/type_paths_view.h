// The report of `paths --type`.
#pragma once

#include "analysis/queries/type_paths.h"
#include "reports/report.h"

namespace heaproot {

Report type_paths_report(const TypePaths& answer);

}  // namespace heaproot
