// Notices when inputs that are compared do not form a series.
#pragma once

#include <string>
#include <vector>

#include "heapgraph/heap_input.h"

namespace heaproot {

/// `wrong_order` and `different_programs`. `facts` has an element for each of `names`.
Warnings series_warnings(const std::vector<std::string>& names, const std::vector<ProcessFacts>& facts);

}  // namespace heaproot
