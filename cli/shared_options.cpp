#include "cli/shared_options.h"

#include <fmt/core.h>

#include <filesystem>

#include "cli/terminal.h"
#include "dumpreader/base/text.h"
#include "reports/typed_values.h"

namespace heaproot {
namespace {

constexpr size_t kMostThreads = 1024;
/// More gain nothing: reading is bound by memory.
constexpr unsigned kMostThreadsByDefault = 16;

std::optional<OutputFormat> format_named(std::string_view name) {
  if (name == "text") return OutputFormat::Text;
  if (name == "json") return OutputFormat::JsonText;
  if (name == "markdown" || name == "md") return OutputFormat::Markdown;
  if (name == "csv") return OutputFormat::Csv;
  return std::nullopt;
}

}  // namespace

std::vector<Option> SharedOptions::options() {
  return {{"--format", "FORMAT", "text (default), json, markdown or csv", &format},
          {"-o,--output", "FILE", "Write here instead of to stdout; .json, .md and .csv imply their format", &output},
          {"--top", "N", "The most rows in a list; 0 for all", &top},
          {"--binaries", "DIR", "Look here for assemblies that the dump lacks; may be repeated", &binaries},
          {"--show-values", "", "Show the contents of strings, arrays and fields, which may be secrets", &show_values},
          {"--max-pause", "TIME", "Give up rather than stop a running process for longer, such as 200ms", &max_pause},
          {"--memory-limit", "SIZE", "Copy a running process's heap to disk if it needs more (default: what is free)",
           &memory_limit},
          {"--threads", "N", "Threads to use (default: one for each processor)", &threads},
          {"-q,--quiet", "", "Show no progress", &quiet}};
}

Result<OutputFormat> SharedOptions::output_format(const Command& command) const {
  if (!format && !command.describe().own_output.empty()) return OutputFormat::Text;
  if (!format) return format_named(ascii_lowercase(output.substr(output.rfind('.') + 1))).value_or(OutputFormat::Text);
  if (const auto known = format_named(ascii_lowercase(*format))) return *known;
  return fail(ErrorCode::Usage, fmt::format("--format takes text, json, markdown or csv, not '{}'", *format));
}

Result<Context> SharedOptions::context_for(const Command& command, OutputFormat chosen) const {
  std::error_code ignored;
  for (const std::string& input : command.inputs()) {
    if (std::filesystem::equivalent(input, output, ignored)) {
      return fail(ErrorCode::Usage, fmt::format("the output would replace the input {}; choose another name", input));
    }
  }
  for (const std::string& folder : binaries) {
    if (!std::filesystem::is_directory(folder, ignored))
      return fail(ErrorCode::Usage, fmt::format("--binaries takes a folder, and {} is none", folder));
  }

  Context context{.query = {.input = {.binaries = binaries}}, .show_values = show_values, .output = output};
  HR_TRY(limit, parse_optional_size(memory_limit));
  context.query.input.capture.memory_limit = limit;
  if (max_pause) {
    HR_TRY(pause, parse_duration(*max_pause, std::chrono::milliseconds(1)));
    context.query.input.capture.max_pause = pause;
  }
  const Command::Description description = command.describe();
  const bool for_programs = chosen == OutputFormat::JsonText || chosen == OutputFormat::Csv;
  context.query.top = for_programs ? description.rows_for_programs : description.rows_for_people;
  if (top) {
    HR_TRY(rows, parse_count("--top", *top, 0, SIZE_MAX));
    context.query.top = rows == 0 ? SIZE_MAX : rows;
  }
  context.query.input.work.threads = std::min(usable_processors(), kMostThreadsByDefault);
  if (threads) {
    HR_TRY(count, parse_count("--threads", *threads, 1, kMostThreads));
    context.query.input.work.threads = static_cast<unsigned>(count);
  }
  return context;
}

}  // namespace heaproot
