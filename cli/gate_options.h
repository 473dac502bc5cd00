// The options that `check` and `soak` share.
#pragma once

#include <map>

#include "cli/command.h"
#include "reports/gate/gate.h"

namespace heaproot {

class GateOptions {
 public:
  std::vector<Option> options();
  /// The budget file, if any, for `Command::inputs`.
  std::vector<std::string> files() const;
  /// Flags add to the file, and win over it.
  Result<GateQuery> resolve() const;

 private:
  std::optional<std::string> budget_file_;
  std::string draft_file_;
  /// By flag.
  std::map<std::string, std::vector<std::string>> limits_;
  std::vector<std::string> allowances_;
};

}  // namespace heaproot
