// A layout table as JSON: see docs/layouts.md.
#pragma once

#include <memory>
#include <string>

#include "dumpreader/clr/layout_keys.h"
#include "reports/report.h"

namespace heaproot {

Json layout_value_json(const LayoutKey& key, const RuntimeLayout& layout);
Json layout_json(const RuntimeLayout& layout);

/// Takes a table, or the whole output of `layout show` or `layout derive`. An error names the key at fault.
Result<RuntimeLayout> parse_layout(const Json& document);

Result<std::shared_ptr<const RuntimeLayout>> read_layout_file(const std::string& path);

}  // namespace heaproot
