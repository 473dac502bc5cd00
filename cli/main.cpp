// Results go to stdout; progress, warnings and errors to stderr. Under --format json, errors go to stdout as well.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <span>

#include "cli/arguments.h"
#include "cli/command_list.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "dumpreader/base/cursor.h"
#include "dumpreader/base/file.h"
#include "dumpreader/base/text.h"

namespace heaproot {
namespace {

constexpr int kDone = 0;
constexpr int kLeak = 1;
constexpr int kWrongUsage = 2;
constexpr int kUnusableInput = 3;

bool write(std::FILE* stream, const std::string& text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
}

std::string render(const Report& report, OutputFormat format, bool colour) {
  switch (format) {
    case OutputFormat::JsonText: return render_json(report);
    case OutputFormat::Markdown: return render_markdown(report);
    case OutputFormat::Csv: return render_csv(report);
    case OutputFormat::Html: return render_html(report);
    case OutputFormat::Junit: return render_junit(report);
    case OutputFormat::Sarif: return render_sarif(report);
    case OutputFormat::Text: break;
  }
  return render_text(report, colour);
}

void write_warnings(const Report& report) {
  for (const Warning& warning : report.warnings) {
    write(stderr, fmt::format("heaproot: warning [{}]: {}\n", warning.code, printable(warning.message)));
  }
}

Result<Report> run_with_progress(Command& command, Context context, OutputFormat format, bool quiet) {
  ProgressLine progress;
  // Only text can be added to as it goes; the other formats get one document, at the end.
  context.show = [&](const Report& report) {
    std::FILE* stream = format == OutputFormat::Text ? stdout : stderr;
    progress.pause();
    write_warnings(report);
    if (stream == stdout || !quiet) write(stream, render_text(report, wants_colour(stream)) + "\n");
  };
  context.tell = [&](const std::string& line) {
    progress.pause();
    if (!quiet) write(stderr, fmt::format("heaproot: {}\n", printable(line)));
  };
  if (!quiet)
    context.query.input.work.on_progress = [&](std::string_view stage, double share) { progress.update(stage, share); };
  try {
    return command.run(context);
  } catch (const std::bad_alloc&) {
    return fail(ErrorCode::LimitExceeded, "out of memory; a graph takes about 40 bytes an object",
                {{"Counts by type need no graph.", "heaproot types DUMP --all"}});
  }
}

Status write_report(const Report& report, OutputFormat format, const std::string& file, bool has_values) {
  if (file.empty()) {
    if (write(stdout, render(report, format, wants_colour(stdout)))) return {};
    return fail(ErrorCode::Io, "cannot write to stdout");
  }
  using std::filesystem::perms;
  return replace_file(file, as_bytes(render(report, format, false)),
                      has_values ? perms::owner_read | perms::owner_write : static_cast<perms>(0666));
}

/// Returns the exit status.
Result<int> execute(Command& command, const SharedOptions& shared) {
  const Command::Description description = command.describe();
  HR_TRY(outputs, shared.outputs_for(command));
  HR_TRY(context, shared.context_for(command, outputs));
  HR_TRY(report, run_with_progress(command, context, outputs.front().format, shared.quiet));
  write_warnings(report);
  for (const auto& [format, file, row_format] : outputs) {
    if (row_format.empty())
      HR_CHECK(write_report(report, format, file, shared.show_values || description.streams_rows));
  }
  if (!description.is_gate) return kDone;
  // A CI log should say why the step failed, even if the report went to a file.
  if (!outputs.front().file.empty())
    write(stderr, fmt::format("heaproot: {}: {}\n", report.verdict->label, printable(report.summary)));
  return report.verdict->tone == Verdict::Tone::Good  ? kDone
         : report.verdict->tone == Verdict::Tone::Bad ? kLeak
                                                      : kUnusableInput;
}

/// Read from the raw arguments, because an error may be that they do not parse.
bool asks_for_json(const std::vector<std::string>& arguments) {
  std::string joined;
  for (const std::string& argument : std::span(arguments.begin(), std::ranges::find(arguments, "--")))
    joined += ascii_lowercase(argument) + '\n';
  return contains(joined, "--format\njson\n") || contains(joined, "--format=json\n");
}

int run(const std::vector<std::string>& arguments) {
  const std::vector<std::unique_ptr<Command>> commands = make_commands();
  SharedOptions shared;
  const Result<int> status =
      parse_arguments(arguments, commands, shared.options()).and_then([&](const ParsedArguments& parsed) {
        if (parsed.command != nullptr) return execute(*parsed.command, shared);
        write(stdout, parsed.message);
        return Result<int>(kDone);
      });
  if (status) return *status;

  Error error = status.error();
  const std::string name = named_command(arguments, commands);
  if (error.code == ErrorCode::Usage && error.hints.empty()) {
    error.hints.push_back(
        {"See the options and examples.", name.empty() ? "heaproot --help" : "heaproot " + name + " --help"});
  }
  if (asks_for_json(arguments)) write(stdout, render_error_json(name, error));
  write(stderr, render_error_text(error, wants_colour(stderr)));
  return error.code == ErrorCode::Usage || error.code == ErrorCode::NoSuchObject ? kWrongUsage : kUnusableInput;
}

}  // namespace
}  // namespace heaproot

int main(int argc, char** argv) {
  try {
    return heaproot::run(heaproot::prepare_process(argc, argv));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "heaproot: internal error: %s\n", error.what());
    return heaproot::kUnusableInput;
  }
}
