// Builds a layout table from a runtime's debug information.
#pragma once

#include <map>
#include <string>

#include "dumpreader/clr/layout_keys.h"
#include "dumpreader/symbols/debug_file.h"

namespace heaproot {

struct DerivedLayout {
  RuntimeLayout layout;
  /// The built-in table that gave the major version and every key that is not in `formulas`.
  const RuntimeLayout* base = nullptr;
  /// By key: the rule that gave its value. A member that the file defines in more than one way gives none.
  std::map<std::string_view, std::string_view> formulas;
};

/// Without a `base`, it is the table of the file's platform that agrees most with what was derived. Fails if the file
/// describes none of the runtime's types.
Result<DerivedLayout> derive_layout(DebugFile& file, const RuntimeLayout* base);

}  // namespace heaproot
