#include "cli/shared_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>

#include "analysis/layouts/layout_file.h"
#include "analysis/settings/rules_file.h"
#include "base/text.h"
#include "base/typed_values.h"
#include "cli/terminal.h"
#include "dumpreader/unpack/input_path.h"

namespace heaproot {
namespace {

constexpr size_t kMostThreads = 1024;
/// More threads gain nothing, because reading a heap is limited by the speed of memory.
constexpr unsigned kMostThreadsByDefault = 16;

struct FormatSpelling {
  OutputFormat format;
  std::string_view name;
  std::string_view extension;
  /// Accepted, but not shown in help or completions.
  std::string_view alias = {};
  bool gate_only = false;
};

/// The default comes first, and those for gates last.
constexpr auto kFormatSpellings = std::to_array<FormatSpelling>({
    {OutputFormat::Text, "text", "txt"},
    {OutputFormat::JsonText, "json", "json"},
    {OutputFormat::Markdown, "markdown", "md"},
    {OutputFormat::Csv, "csv", "csv"},
    {OutputFormat::Html, "html", "html", "htm"},
    {OutputFormat::Junit, "junit", "xml", "", true},
    {OutputFormat::Sarif, "sarif", "sarif", "", true},
});

/// Not a format of reports: only a command that streams its rows writes it.
constexpr std::string_view kJsonLinesName = "jsonl";

std::optional<OutputFormat> format_named(std::string_view typed, bool for_gate) {
  const std::string name = ascii_lowercase(typed);
  for (const FormatSpelling& spelling : kFormatSpellings) {
    if (name.empty() || (spelling.gate_only && !for_gate)) continue;
    if (name == spelling.name || name == spelling.extension || name == spelling.alias) return spelling.format;
  }
  return std::nullopt;
}

/// The names or the extensions of the formats of reports.
std::vector<std::string_view> format_words(std::string_view FormatSpelling::* word, bool for_gate) {
  std::vector<std::string_view> words;
  for (const FormatSpelling& spelling : kFormatSpellings) {
    if (for_gate || !spelling.gate_only) words.push_back(spelling.*word);
  }
  return words;
}

/// "a, b or c", with `prefix` before each word.
std::string as_alternatives(std::span<const std::string_view> words, std::string_view prefix = "") {
  std::string text;
  for (size_t index = 0; index < words.size(); ++index)
    text.append(index == 0 ? "" : index + 1 == words.size() ? " or " : ", ").append(prefix).append(words[index]);
  return text;
}

std::string format_help() {
  const std::vector<std::string_view> names = format_words(&FormatSpelling::name, true);
  const size_t common = format_words(&FormatSpelling::name, false).size();
  return fmt::format("{} (default), {}; for check and soak also {}", names.front(),
                     as_alternatives(std::span(names).subspan(1, common - 1)),
                     as_alternatives(std::span(names).subspan(common)));
}

std::vector<std::string> words_that_change_answers(const SharedOptions& shared) {
  std::vector<std::string> words;
  const auto add = [&](const char* option, std::span<const std::string> values) {
    for (const std::string& value : values) words.insert(words.end(), {option, value});
  };
  add("--binaries", shared.binaries);
  add("--app", shared.app_patterns);
  add("--rules", shared.rules);
  if (shared.layout) add("--layout", {&*shared.layout, 1});
  if (shared.managed_only) words.emplace_back("--managed-only");
  if (shared.full_paths) words.emplace_back("--full-paths");
  return words;
}

bool is_for_programs(const Output& output) {
  return output.format == OutputFormat::JsonText || output.format == OutputFormat::Csv;
}

}  // namespace

std::vector<std::string_view> format_names(const Command::Description& command) {
  std::vector<std::string_view> names = format_words(&FormatSpelling::name, command.is_gate);
  if (command.streams_rows) names.push_back(kJsonLinesName);
  return names;
}

std::vector<Option> SharedOptions::options() {
  return {{"--format", "FORMAT", format_help(), &format},
          {"-o,--output", "FILE", "Write here instead of to stdout; its extension implies the format", &output},
          {"--also", "FILE", "Write the report here too, in the format of its extension; may be repeated",
           &further_outputs},
          {"--top", "N", "The most rows in a list; 0 for all", &top},
          {"--binaries", "DIR", "Look here for missing assemblies and for native symbols; may be repeated", &binaries},
          {"--app", "PATTERN", "Count these assemblies or namespaces as your code, or after a ! not; may be repeated",
           &app_patterns},
          {"--layout", "FILE", "Read the runtime with this table: see `heaproot layout`", &layout},
          {"--rules", "FILE", "Your own known holders and their advice; may be repeated", &rules},
          {"--full-paths", "", "Show every step of a path, from the GC root and with namespaces", &full_paths},
          {"--show-values", "", "Show the contents of strings, arrays and fields, which may be secrets", &show_values},
          {"--max-pause", "TIME", "Give up rather than stop a running process for longer, such as 200ms", &max_pause},
          {"--memory-limit", "SIZE", "Work from disk, in TMPDIR, rather than use more memory (default: what is free)",
           &memory_limit},
          {"--managed-only", "", "Read nothing outside the managed heap, for a shorter pause", &managed_only},
          {"--threads", "N", "Threads to use (default: one for each processor)", &threads},
          {"-q,--quiet", "", "Show no progress", &quiet}};
}

Result<std::vector<Output>> SharedOptions::outputs_for(const Command& command) const {
  const Command::Description description = command.describe();
  const auto implied_by = [&](const std::string& file) {
    return format_named(file.substr(file.rfind('.') + 1), description.is_gate);
  };
  Output own{.file = description.own_output.empty() && output != "-" ? output : ""};
  const std::string name = ascii_lowercase(format.value_or(own.file.substr(own.file.rfind('.') + 1)));
  if (description.streams_rows && (name == "csv" || name == kJsonLinesName)) {
    if (!further_outputs.empty())
      return fail(ErrorCode::Usage, "--also cannot go with rows that are streamed as " + name);
    return std::vector{Output{OutputFormat::Csv, own.file, name}};
  }
  const auto chosen =
      format ? format_named(*format, description.is_gate) : implied_by(own.file).value_or(OutputFormat::Text);
  if (!chosen) {
    return fail(ErrorCode::Usage,
                fmt::format("--format takes {}, not '{}'",
                            as_alternatives(format_words(&FormatSpelling::name, description.is_gate)), *format));
  }
  own.format = *chosen;
  std::vector<Output> outputs = {own};
  for (const std::string& file : further_outputs) {
    const auto implied = implied_by(file);
    if (!implied) {
      return fail(
          ErrorCode::Usage,
          fmt::format("--also takes a file that ends in {}, not '{}'",
                      as_alternatives(format_words(&FormatSpelling::extension, description.is_gate), "."), file));
    }
    outputs.push_back({*implied, file});
  }
  return outputs;
}

Result<Context> SharedOptions::context_for(const Command& command, const std::vector<Output>& outputs) const {
  std::error_code ignored;
  std::vector<std::string> inputs = command.inputs();
  if (layout) inputs.push_back(*layout);
  inputs.insert(inputs.end(), rules.begin(), rules.end());
  for (const std::string& input : inputs) {
    const auto is_input = [&](const std::string& file) {
      return std::filesystem::equivalent(InputPath(input).file, file, ignored);
    };
    if (is_input(output) || std::ranges::any_of(further_outputs, is_input)) {
      return fail(ErrorCode::Usage, fmt::format("the output would replace the input {}; choose another name", input));
    }
  }
  // A missing folder is reported now rather than after the work, which may be a long soak.
  for (const Output& planned : outputs) {
    const std::filesystem::path folder = std::filesystem::path(planned.file).parent_path();
    if (!folder.empty() && !std::filesystem::is_directory(folder, ignored))
      return fail(ErrorCode::NotFound,
                  fmt::format("cannot write {}: there is no folder {}", planned.file, folder.string()));
  }
  for (const std::string& folder : binaries) {
    if (!std::filesystem::is_directory(folder, ignored))
      return fail(ErrorCode::Usage, fmt::format("--binaries takes a folder, and {} is none", folder));
  }

  Context context{.analysis = {.input = {.binaries = binaries, .app_patterns = app_patterns}},
                  .show_values = show_values,
                  .output = output};
  if (layout) {
    HR_TRY(table, read_layout_file(*layout));
    context.analysis.input.layout = table;
  }
  HR_TRY(holders, read_rules_files(rules));
  context.analysis.rules = holders;
  context.view.full_paths = full_paths;
  context.wants_json = outputs.front().format == OutputFormat::JsonText;
  context.shared_words = words_that_change_answers(*this);
  HR_TRY(limit, parse_optional_size(memory_limit));
  context.analysis.input.capture.memory_limit = limit;
  context.analysis.input.capture.managed_only = managed_only;
  if (max_pause) {
    HR_TRY(pause, parse_duration(*max_pause, std::chrono::milliseconds(1)));
    context.analysis.input.capture.max_pause = pause;
  }
  const Command::Description description = command.describe();
  const bool for_programs = std::ranges::any_of(outputs, is_for_programs);
  context.view.top = for_programs ? description.rows_for_programs : description.rows_for_people;
  context.view.figures = std::ranges::count(outputs, OutputFormat::Html, &Output::format) > 0;
  context.row_format = outputs.front().row_format;
  if (!context.row_format.empty()) context.view.top = SIZE_MAX;
  if (top) {
    HR_TRY(rows, parse_count("--top", *top, 0, SIZE_MAX));
    context.view.top = rows == 0 ? SIZE_MAX : rows;
  }
  context.analysis.input.work.threads = std::min(usable_processors(), kMostThreadsByDefault);
  if (threads) {
    HR_TRY(count, parse_count("--threads", *threads, 1, kMostThreads));
    context.analysis.input.work.threads = static_cast<unsigned>(count);
  }
  return context;
}

}  // namespace heaproot
