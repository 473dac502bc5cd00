// `--rules FILE`: a team's own known holders, which come before the catalogue's. docs/known-holders.md has the format.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "base/result.h"
#include "heapgraph/framework/known_holders.h"

namespace heaproot {

class HolderRules {
 public:
  /// Each rule is held against every field that changed, and again for several fields above it.
  static constexpr size_t kMostRules = 1000;

  HolderRules() = default;
  HolderRules(const HolderRules&) = delete;
  HolderRules& operator=(const HolderRules&) = delete;

  /// `bytes` are the file's, in any encoding that a budget may have. Errors name `file` and the line.
  Status add(std::string_view bytes, const std::string& file);

  std::span<const KnownHolder> rows() const { return rows_; }

 private:
  /// What the rows point into.
  std::deque<std::string> texts_;
  std::vector<KnownHolder> rows_;
};

Result<std::shared_ptr<const HolderRules>> read_rules_files(const std::vector<std::string>& paths);

}  // namespace heaproot
