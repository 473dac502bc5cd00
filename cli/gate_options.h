// The options that `check` and `soak` share.
#pragma once

#include <map>

#include "analysis/gate/gate.h"
#include "cli/command.h"

namespace heaproot {

class GateOptions {
 public:
  std::vector<Option> options();
  /// The budget file, if any, for `Command::inputs`.
  std::vector<std::string> files() const;
  /// The flags add limits to those of the budget file, and override any that both set.
  Result<GateQuery> resolve() const;

 private:
  std::optional<std::string> budget_file_;
  std::string draft_file_;
  /// The values given, by the flag's name.
  std::map<std::string, std::vector<std::string>> limits_;
  std::vector<std::string> allowances_;
  std::vector<std::string> signatures_;
};

}  // namespace heaproot
