// A retention path as people read it.
#pragma once

#include "heapgraph/path_step.h"
#include "reports/view_options.h"

namespace heaproot {

/// The path's route, without namespaces, and with long runs of a library's steps left out. A step of the application
/// is never left out. Under `full_paths`, every step of the path with its full name.
std::vector<std::string> shown_path(const RetentionPath& path, const ViewOptions& options);

/// The same as for people, for the `route` of JSON.
inline std::vector<std::string> route_labels(const RetentionPath& path) { return shown_path(path, {}); }

}  // namespace heaproot
