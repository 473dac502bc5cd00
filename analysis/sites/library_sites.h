// The application's calls that feed a library's container. The library's code is not read, so a call is chosen by its
// name, by being into that library, and by the types that it passes or makes. One sign alone is never enough.
#pragma once

#include "analysis/sites/program_code.h"
#include "heapgraph/diff/growth_diff.h"

namespace heaproot {

CodeSites find_library_sites(ProgramCode& code, const GrowthRoot& root);

}  // namespace heaproot
