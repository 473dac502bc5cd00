// The statements that add to a field of the application or remove from it.
#pragma once

#include "analysis/sites/program_code.h"
#include "heapgraph/diff/growth_diff.h"

namespace heaproot {

CodeSites find_field_sites(ProgramCode& code, const GrowthRoot& root);

}  // namespace heaproot
