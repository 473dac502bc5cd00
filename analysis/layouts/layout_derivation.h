// A layout table for a runtime that has no built-in one, from the runtime's debug information: see docs/layouts.md.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dumpreader/layouts/derive_layout.h"

namespace heaproot {

struct DerivationQuery {
  /// The name of the built-in table that gives what the file cannot, or empty for the nearest.
  std::string base;
  /// Unless given, that of the base.
  std::optional<int> major;
};

struct LayoutDerivation {
  DerivedLayout derived;
  /// The keys that the file did not give, and those whose values differ from the base's.
  std::vector<std::string_view> keys_from_base;
  std::vector<std::string_view> changed_keys;
  Warnings warnings;
};

/// `debug_file` is the runtime's DWARF or PDB.
Result<LayoutDerivation> derive_layout_from(const std::string& debug_file, const DerivationQuery& query);

}  // namespace heaproot
