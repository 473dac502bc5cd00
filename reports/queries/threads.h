#pragma once

#include "reports/queries/queries.h"

namespace heaproot {

/// The crash, and the threads grouped by native position. The input need not have a CLR.
Result<Report> threads_report(const std::string& path, const QueryOptions& options);

}  // namespace heaproot
