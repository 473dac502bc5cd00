// The report of `paths --type`.
#pragma once

#include "analysis/queries/type_paths.h"
#include "reports/report.h"
#include "reports/view_options.h"

namespace heaproot {

Report type_paths_report(const TypePaths& answer, const ViewOptions& options = {});

}  // namespace heaproot
