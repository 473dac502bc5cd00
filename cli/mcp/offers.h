// Which commands and options are offered over MCP, and what each needs permission for. What is not listed is not
// offered, so a new option never becomes a way round a permission.
#pragma once

#include <span>

#include "cli/command.h"

namespace heaproot::mcp {

struct Permissions {
  bool attach = false;
  bool write = false;
  bool values = false;
};

struct Offer {
  std::string_view command;
  Permissions needs = {};
  /// A parameter that the command can do without, but a call that is to end cannot.
  std::string_view also_required = {};
};

std::span<const Offer> offers();

struct Parameter {
  /// "min_size" for --min-size.
  std::string name;
  Option option;
  Permissions needs;
  bool required = false;
};

/// Of `options`, those that are offered.
std::vector<Parameter> parameters_of(const Offer& offer, const Command::Description& description,
                                     const std::vector<Option>& options);

/// The server's flag that would grant what is missing, or empty.
std::string_view missing_flag(Permissions needed, Permissions granted);

}  // namespace heaproot::mcp
