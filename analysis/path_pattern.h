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

  size_t size() const { return steps_.size(); }
  bool step_matches(size_t index, const PathStep& step) const;
  bool ends_in(const PathStep& step) const { return step_matches(size() - 1, step); }

 private:
  std::vector<TypePattern> steps_;
  /// Names recur in thousands of paths. By step.
  mutable std::vector<std::map<std::string, bool>> known_;
};

/// "; did you mean Shop.Cart._items?" for a pattern that matches nothing, or else nothing.
std::string nearest_field_remark(const OwnershipTree& tree, const std::string& pattern);

/// The paths whose own last step completes the pattern `text`. If there are none, the error starts with `option`.
Result<std::vector<OwnerPathId>> paths_ending_in(const OwnershipTree& tree, const std::string& text,
                                                 std::string_view option);

/// A short pattern for `root` that holds in other builds too: it has no address and none of the compiler's numbering.
std::string stable_pattern(const GrowthRoot& root);

}  // namespace heaproot
