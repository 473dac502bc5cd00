#include "cli/commands/trace/trace_commands.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/typed_values.h"

namespace heaproot {

std::vector<std::unique_ptr<Command>> make_trace_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto make :
       {make_trace_collect_command, make_trace_gc_command, make_trace_alloc_command, make_trace_requests_command,
        make_trace_exceptions_command, make_trace_contention_command, make_trace_stacks_command, make_trace_jit_command,
        make_trace_events_command, make_trace_counters_command}) {
    commands.push_back(make());
  }
  return commands;
}

Option trace_file_option(std::string& path) {
  return {"input", "TRACE", "A .nettrace or an .etl file, compressed or not", &path};
}

std::vector<Option> TraceFileCommand::trace_options(const std::vector<Option>& more) {
  std::vector<Option> all = {
      trace_file_option(trace_.path),
      {"--process", "PID|NAME", "In a trace of several processes (default: the busiest)", &trace_.process}};
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

std::vector<Option> export_options(StackExports& exports) {
  return {{"--speedscope", "FILE", "Also write the stacks for speedscope", &exports.speedscope},
          {"--folded", "FILE", "Also write them as folded stacks, for flame graph tools", &exports.folded}};
}

Status check_exports(const StackExports& exports, const std::string& input) {
  std::error_code ignored;
  if (std::filesystem::equivalent(input, exports.speedscope, ignored) ||
      std::filesystem::equivalent(input, exports.folded, ignored))
    return fail(ErrorCode::Usage, fmt::format("the export would replace the input {}; choose another name", input));
  return {};
}

std::vector<Option> TraceChoice::options() {
  return {{"--trace", "FILE", "Show which code allocates the types found, from this trace's samples", &path},
          {"--trace-process", "PID|NAME", "In a trace of several processes (default: the busiest)", &process}};
}

Result<std::optional<AllocationIndex>> TraceChoice::read(const Work& work) const {
  if (!path) return std::nullopt;
  HR_TRY(index, AllocationIndex::read({*path, process, "--trace-process"}, work));
  return std::move(index);
}

std::vector<std::string> TraceChoice::with_trace(std::vector<std::string> others) const {
  if (path) others.push_back(*path);
  return others;
}

Result<std::optional<std::chrono::microseconds>> parse_recording_time(const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  // dotnet-trace's dd:hh:mm:ss, or its last two or three parts.
  constexpr std::array<std::chrono::seconds, 4> kUnits = {std::chrono::seconds(1), std::chrono::minutes(1),
                                                          std::chrono::hours(1), std::chrono::hours(24)};
  std::chrono::microseconds sum(0);
  std::string_view rest = *text;
  for (const std::chrono::seconds unit : kUnits) {
    const size_t colon = rest.rfind(':');
    const std::string_view part = rest.substr(colon + 1);
    if (part.empty() || part.find_first_not_of('0') != std::string_view::npos) {
      HR_TRY(time, parse_duration(part, unit));
      sum += time;
    }
    if (colon == std::string_view::npos) return sum;
    rest = rest.substr(0, colon);
  }
  return fail(ErrorCode::Usage, fmt::format("'{}' is not a time such as 30s, 2m or 00:01:30", *text));
}

}  // namespace heaproot
