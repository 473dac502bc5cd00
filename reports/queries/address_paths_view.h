// The report of `paths --address`.
#pragma once

#include "analysis/queries/address_paths.h"
#include "reports/report.h"

namespace heaproot {

Report address_paths_report(const AddressPaths& answer);

}  // namespace heaproot
