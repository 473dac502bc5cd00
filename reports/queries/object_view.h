// The report of `object`.
#pragma once

#include "analysis/queries/object_details.h"
#include "reports/report.h"

namespace heaproot {

Report object_report(const ObjectDetails& details);

}  // namespace heaproot
