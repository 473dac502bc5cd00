// Turns the command line into a command with its options filled in. The only file that knows the parsing library.
#pragma once

#include <memory>
#include <span>

#include "cli/command.h"

namespace heaproot {

struct ParsedArguments {
  /// Null if there is nothing to run.
  Command* command = nullptr;
  /// Help or the version, for stdout.
  std::string message;
};

/// `shared` are the options that every command takes.
Result<ParsedArguments> parse_arguments(const std::vector<std::string>& arguments,
                                        std::span<const std::unique_ptr<Command>> commands,
                                        const std::vector<Option>& shared);

/// The name of the command that `arguments` start with, even if the rest do not parse. Empty if there is none.
std::string named_command(const std::vector<std::string>& arguments,
                          std::span<const std::unique_ptr<Command>> commands);

}  // namespace heaproot
