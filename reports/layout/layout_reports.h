// `layout show` and `layout derive`. The JSON of either is a layout file.
#pragma once

#include "dumpreader/clr/layout_keys.h"
#include "reports/queries/queries.h"

namespace heaproot {

Result<Report> layout_show_report(const std::string& path, const QueryOptions& options);

/// `base` is the name of a built-in table, or empty for the nearest.
Result<Report> layout_derive_report(const std::string& path, const std::string& base, std::optional<int> major);

}  // namespace heaproot
