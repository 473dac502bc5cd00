#pragma once

#include "monitor/soak.h"
#include "reports/report.h"
#include "reports/view_options.h"

namespace heaproot {

Report soak_report(SoakAnswer answer, const ViewOptions& options);

std::string kept_snapshots_sentence(size_t count, const std::string& folder);

}  // namespace heaproot
