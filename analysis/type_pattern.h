// Matches type names as people type them: `Order`, `Shop.*`, `List<int>`, `Dictionary<,>`, `Outer.Inner`, `byte[]`.
// Case, spaces and namespaces are optional, and a pattern without generic arguments matches any.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace heaproot {

class TypePattern {
 public:
  explicit TypePattern(std::string_view text);

  /// O(pattern length * name length).
  bool matches(std::string_view type_name) const;
  /// By either name. The types that the compiler makes for a class's lambdas and methods are named after them, but are
  /// not what a bare name means.
  bool matches(std::string_view type_name, std::string_view source_name) const;

 private:
  /// A name that heaproot has shown matches itself, even if it has words such as `String` without their namespace.
  std::string as_typed_;
  std::string pattern_;
  bool has_arguments_;
  /// Most names lack it, which is quick to see.
  std::string longest_word_;
};

/// At most `count` of `names` that `typed` may have been meant for, the likeliest first.
std::vector<std::string> nearest_names(std::string_view typed, const std::vector<std::string>& names, size_t count);

/// Says that `pattern` matched none of `names`, and suggests the nearest.
Warning no_type_matches(const std::string& pattern, const std::vector<std::string>& names);

}  // namespace heaproot
