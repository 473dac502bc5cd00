// Which commands are MCP tools, which of their options are parameters, and what permission each needs. Only what is
// listed can be used, so that a new option never becomes a way around a permission.
#pragma once

#include <span>

#include "cli/command.h"

namespace heaproot::mcp {

struct Permissions {
  bool attach = false;
  bool write = false;
  bool values = false;
};

struct ToolDefinition {
  std::string_view command;
  Permissions needs = {};
  /// A parameter that is optional on the command line but required here, because without it the call would never end.
  std::string_view also_required = {};
};

std::span<const ToolDefinition> tool_definitions();

struct Parameter {
  /// "min_size" for --min-size.
  std::string name;
  Option option;
  Permissions needs;
  bool required = false;
};

/// Those of `options` that a client may set.
std::vector<Parameter> parameters_of(const ToolDefinition& tool, const Command::Description& description,
                                     const std::vector<Option>& options);

/// The server's flag that would grant what is missing, or empty.
std::string_view missing_flag(Permissions needed, Permissions granted);

}  // namespace heaproot::mcp
