// The options that every command takes.
#pragma once

#include "cli/command.h"
#include "reports/render/render.h"

namespace heaproot {

struct Output {
  OutputFormat format = OutputFormat::Text;
  /// Empty for stdout.
  std::string file;
  /// See `Context::row_format`.
  std::string row_format;
};

/// What `--format` takes for this command.
std::vector<std::string_view> format_names(const Command::Description& command);

struct SharedOptions {
  std::optional<std::string> format;
  std::string output;
  std::vector<std::string> further_outputs;
  std::optional<std::string> top;
  std::vector<std::string> binaries;
  std::vector<std::string> app_patterns;
  std::optional<std::string> layout;
  std::optional<std::string> threads;
  std::optional<std::string> max_pause;
  std::optional<std::string> memory_limit;
  std::vector<std::string> rules;
  bool managed_only = false;
  bool full_paths = false;
  bool show_values = false;
  bool quiet = false;

  std::vector<Option> options();

  /// The main output, and then those of `--also`. Its format comes from `--format` or else from the file's extension.
  Result<std::vector<Output>> outputs_for(const Command& command) const;
  /// Also checks that no output is one of the command's inputs.
  Result<Context> context_for(const Command& command, const std::vector<Output>& outputs) const;
};

}  // namespace heaproot
