// The layout file, which `--layout` reads: a layout table stored as JSON. See docs/layouts.md.
#pragma once

#include <nlohmann/json.hpp>

#include <memory>
#include <string>

#include "base/result.h"
#include "dumpreader/clr/layout_keys.h"

namespace heaproot {

/// Keeps its keys in order, so that a file lists them as `layout_keys()` does.
using LayoutJson = nlohmann::ordered_json;

LayoutJson layout_value_json(const LayoutKey& key, const RuntimeLayout& layout);
LayoutJson layout_json(const RuntimeLayout& layout);

/// Takes a table, or the whole output of `layout show` or `layout derive`. An error names the key at fault.
Result<RuntimeLayout> parse_layout(const LayoutJson& document);

Result<std::shared_ptr<const RuntimeLayout>> read_layout_file(const std::string& path);

}  // namespace heaproot
