// A way on from a row, a card or a cell: another question about the same heap. Only the explorer shows them.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace heaproot {

/// A command without its input.
struct Question {
  std::string command;
  /// Names are those of options without their dashes, or of positional arguments. A flag's value is "1".
  std::vector<std::pair<std::string, std::string>> arguments;

  /// With `value` as the only one of that name, or with none if it is empty.
  Question with(const std::string& name, const std::string& value) const {
    Question changed = *this;
    std::erase_if(changed.arguments, [&](const auto& argument) { return argument.first == name; });
    if (!value.empty()) changed.arguments.emplace_back(name, value);
    return changed;
  }
};

struct Jump {
  std::string label;
  Question question;
};

/// The first is where a click on the thing itself leads.
using Jumps = std::vector<Jump>;

}  // namespace heaproot
