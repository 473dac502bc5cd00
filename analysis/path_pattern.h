// Matches retention paths as people write them in a budget: `QuoteService._byRequest`, `strong handle -> Shop.*`.
// Each step is spelt like a TypePattern. The steps must occur in the path in order, with any others between them.
#pragma once

#include <map>

#include "analysis/type_pattern.h"
#include "heapgraph/diff/growth_diff.h"

namespace heaproot {

class PathPattern {
 public:
  explicit PathPattern(std::string_view text);

  bool matches(const RetentionPath& path) const;

 private:
  std::vector<TypePattern> steps_;
  /// Names recur in thousands of paths. By step.
  mutable std::vector<std::map<std::string, bool>> known_;
};

/// A short pattern for `root` that holds in other builds too: it has no address and none of the compiler's numbering.
std::string stable_pattern(const GrowthRoot& root);

}  // namespace heaproot
