// The options that every command takes.
#pragma once

#include "cli/command.h"
#include "reports/render/render.h"

namespace heaproot {

struct SharedOptions {
  std::optional<std::string> format;
  std::string output;
  std::optional<std::string> top;
  std::vector<std::string> binaries;
  std::optional<std::string> threads;
  std::optional<std::string> max_pause;
  std::optional<std::string> memory_limit;
  bool show_values = false;
  bool quiet = false;

  std::vector<Option> options();

  /// From `--format`, or else from the output's extension.
  Result<OutputFormat> output_format(const Command& command) const;
  /// Also checks that the output is none of the command's inputs.
  Result<Context> context_for(const Command& command, OutputFormat chosen) const;
};

}  // namespace heaproot
