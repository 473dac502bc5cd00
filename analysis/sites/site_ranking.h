// Candidates for the code that fills a leak, and what the types that grew say for each.
#pragma once

#include <map>

#include "analysis/sites/program_code.h"
#include "heapgraph/diff/growth_diff.h"

namespace heaproot {

struct SiteCandidate {
  SiteAction action = SiteAction::Adds;
  MethodId method;
  uint32_t il_offset = 0;
  /// Null for a store.
  const Member* callee = nullptr;
  int score = 0;
};

class GrownTypes {
 public:
  static constexpr int kLeadWeight = 10;

  GrownTypes(const GrowthRoot& root, const ProgramCode& code);

  /// From 0 to 10: the application's type that piles up counts most, and a type of .NET least.
  int weight_of(std::string_view type) const;
  int weight_of(const NamedTypes& types) const;
  /// From 0 to 40: how well `values` fit. An object that is made there counts more than one that is passed on.
  int fit_of(ProgramCode& code, MethodId method, std::span<const TermId> values) const;

 private:
  std::map<std::string, int, std::less<>> weights_;
};

/// One site for each line and action: those that add first, each kind by its score. At most ten of each.
std::vector<CodeSite> rank_sites(ProgramCode& code, std::vector<SiteCandidate> candidates);

}  // namespace heaproot
