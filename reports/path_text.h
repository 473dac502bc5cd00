// A retention path at a length that fits on a line.
#pragma once

#include "heapgraph/path_step.h"

namespace heaproot {

/// Without namespaces, and without the middle of a long path.
std::vector<std::string> shortened(const RetentionPath& path);

}  // namespace heaproot
