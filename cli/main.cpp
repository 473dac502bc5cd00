// Results go to stdout; progress, warnings and errors to stderr. Under --format json, errors go to stdout as well.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <span>

#include "base/text.h"
#include "cli/about.h"
#include "cli/arguments.h"
#include "cli/command_list.h"
#include "cli/output.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"

namespace heaproot {
namespace {

constexpr int kDone = 0;
constexpr int kLeak = 1;
constexpr int kWrongUsage = 2;
constexpr int kUnusableInput = 3;

void write_warnings(const Report& report) {
  for (const Warning& warning : report.warnings) {
    write_text(stderr, fmt::format("heaproot: warning [{}]: {}\n", warning.code, printable(warning.message)));
  }
}

Result<Report> run_with_progress(Command& command, Context context, OutputFormat format, bool quiet) {
  ProgressLine progress;
  // Interim reports go to stdout only as text. In the other formats stdout must hold one document, so they go to
  // stderr.
  context.show = [&](const Report& report) {
    std::FILE* stream = format == OutputFormat::Text ? stdout : stderr;
    progress.pause();
    write_warnings(report);
    if (stream == stdout || !quiet) write_text(stream, render_text(report, wants_colour(stream)) + "\n");
  };
  context.tell = [&](const std::string& line) {
    progress.pause();
    if (!quiet) write_text(stderr, fmt::format("heaproot: {}\n", printable(line)));
  };
  if (!quiet)
    context.analysis.input.work.on_progress = [&](std::string_view stage, double share) {
      progress.update(stage, share);
    };
  return run_command(command, context);
}

/// Returns the exit status.
Result<int> execute(Command& command, const SharedOptions& shared) {
  const Command::Description description = command.describe();
  HR_TRY(outputs, shared.outputs_for(command));
  HR_TRY(context, shared.context_for(command, outputs));
  ReportOrigin origin;
  context.analysis.input.on_open = [&](const ProcessFacts& facts) { origin.note(facts); };
  HR_TRY(report, run_with_progress(command, context, outputs.front().format, shared.quiet));
  if (context.view.figures) origin.describe(command.inputs(), report);
  write_warnings(report);
  if (description.owns_stdout) return kDone;
  for (const Output& output : outputs) {
    if (output.row_format.empty())
      HR_CHECK(write_report(report, output, shared.show_values || description.streams_rows));
  }
  if (!description.is_gate) return kDone;
  // A CI log should say why the step failed, even if the report went to a file.
  if (!outputs.front().file.empty())
    write_text(stderr, fmt::format("heaproot: {}: {}\n", report.verdict->label, printable(report.summary)));
  return report.verdict->tone == Verdict::Tone::Good  ? kDone
         : report.verdict->tone == Verdict::Tone::Bad ? kLeak
                                                      : kUnusableInput;
}

/// Read from the raw arguments, because the error to report may be that they do not parse.
bool asks_for_json(const std::vector<std::string>& arguments) {
  std::string joined;
  for (const std::string& argument : std::span(arguments.begin(), std::ranges::find(arguments, "--")))
    joined += ascii_lowercase(argument) + '\n';
  return contains(joined, "--format\njson\n") || contains(joined, "--format=json\n");
}

/// Returns the exit status. Turns every exception into an error, so that it is reported like any other.
Result<int> parse_and_execute(const std::vector<std::string>& arguments,
                              const std::vector<std::unique_ptr<Command>>& commands) {
  try {
    SharedOptions shared;
    HR_TRY(parsed, parse_arguments(arguments, commands, shared.options()));
    if (parsed.command != nullptr) return execute(*parsed.command, shared);
    write_text(stdout, parsed.message);
    return kDone;
  } catch (const std::bad_alloc&) {
    // `run_command` catches those of the work itself.
    return fail(ErrorCode::OutOfMemory, "out of memory while writing the answer; a smaller --top makes it shorter");
  } catch (const std::exception& error) {
    return fail(ErrorCode::Internal, fmt::format("internal error: {}", error.what()),
                {{"This is a fault in heaproot. Please report it, with the command that you ran.", ""}});
  }
}

int run(const std::vector<std::string>& arguments) {
  const std::vector<std::unique_ptr<Command>> commands = make_commands();
  const Result<int> status = parse_and_execute(arguments, commands);
  if (status) return *status;

  const std::string name = named_command(arguments, commands);
  const Error error = with_usage_hint(status.error(), name);
  if (asks_for_json(arguments)) write_text(stdout, render_error_json(name, error));
  write_text(stderr, render_error_text(error, wants_colour(stderr)));
  return error.code == ErrorCode::Usage || error.code == ErrorCode::NoSuchObject ? kWrongUsage : kUnusableInput;
}

}  // namespace
}  // namespace heaproot

int main(int argc, char** argv) {
  try {
    return heaproot::run(heaproot::prepare_process(argc, argv));
  } catch (const std::exception& error) {
    // There is not even the memory to start or to write an error, so this must not allocate.
    std::fprintf(stderr, "heaproot: cannot go on: %s\n", error.what());
    return heaproot::kUnusableInput;
  }
}
