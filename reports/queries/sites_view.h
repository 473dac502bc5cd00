// The code that changes a field, as members of its entry in JSON.
#pragma once

#include <optional>

#include "heapgraph/diff/code_sites.h"
#include "reports/report.h"

namespace heaproot {

Json sites_members(const std::optional<CodeSites>& sites);

}  // namespace heaproot
