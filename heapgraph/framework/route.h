// A retention path is a true chain from a GC root, and often starts at an accident: whichever timer or listener reaches
// the service container. Its route is the part that a developer would tell, which starts at the service.
#pragma once

#include "heapgraph/path_step.h"

namespace heaproot {

/// From the last singleton on the path, with each scope's private structure as one step. If no step of the application
/// comes before a scope, the route starts there.
RetentionPath route_of(const RetentionPath& path);

}  // namespace heaproot
