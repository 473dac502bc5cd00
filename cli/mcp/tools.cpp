#include "cli/mcp/tools.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/command_list.h"
#include "cli/mcp/allow_list.h"
#include "cli/output.h"
#include "dumpreader/unpack/input_path.h"
#include "heapgraph/input/open_input.h"

namespace heaproot::mcp {
namespace {

/// The server handles one request at a time, so an endless SQL statement would block it until a client cancels it.
constexpr const char* kDefaultTimeout = "60s";

std::string tool_name(const ToolDefinition& tool) {
  std::string name(tool.command);
  std::ranges::replace(name, ' ', '_');
  return name;
}

/// A fresh command, and the parameters that point into it.
struct Call {
  explicit Call(const ToolDefinition& tool) {
    for (auto& candidate : make_commands()) {
      if (candidate->describe().name == tool.command) command = std::move(candidate);
    }
    description = command->describe();
    std::vector<Option> options = command->options();
    std::ranges::move(shared.options(), std::back_inserter(options));
    parameters = parameters_of(tool, description, options);
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() = default;

  std::unique_ptr<Command> command;
  Command::Description description;
  SharedOptions shared;
  std::vector<Parameter> parameters;
};

Json schema_of(const Parameter& parameter) {
  const Option& option = parameter.option;
  const bool is_count = (option.value_name == "N" || option.value_name == "PID") && !option.is_list();
  Json schema = {{"type", option.is_flag() ? "boolean" : option.is_list() ? "array" : is_count ? "integer" : "string"}};
  if (option.is_list()) schema["items"] = {{"type", "string"}};
  schema["description"] = option.is_flag() || is_count ? option.help : option.value_name + ": " + option.help;
  if (parameter.name == "timeout") schema["default"] = kDefaultTimeout;
  return schema;
}

Status require_permission(const std::string& what, Permissions needed, Permissions granted) {
  const std::string flag(missing_flag(needed, granted));
  if (flag.empty()) return {};
  return fail(ErrorCode::PermissionDenied, fmt::format("{} is off, as the server was started without {}", what, flag),
              {{"Ask the user to start it with that flag.", "heaproot mcp " + flag}});
}

Status store_value(const Parameter& parameter, const Json& value) {
  if (!value.is_string() && !value.is_number())
    return fail(ErrorCode::Usage,
                fmt::format("{} takes text, not a value of type {}", parameter.name, value.type_name()));
  const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  if (text.find('\0') != std::string::npos) return fail(ErrorCode::Usage, parameter.name + " holds a NUL");
  std::error_code ignored;
  if (parameter.needs.write && std::filesystem::exists(std::filesystem::symlink_status(text, ignored)))
    return fail(ErrorCode::Usage, text + " exists, and the server never replaces a file; choose another name");
  parameter.option.store(text);
  return {};
}

/// A single value is accepted where a list is expected.
Status store_argument(const Parameter& parameter, const Json& value) {
  if (parameter.option.is_flag()) {
    if (!value.is_boolean()) return fail(ErrorCode::Usage, parameter.name + " takes true or false");
    *std::get<bool*>(parameter.option.target) = value.get<bool>();
    return {};
  }
  if (!parameter.option.is_list() || !value.is_array()) return store_value(parameter, value);
  for (const Json& element : value) HR_CHECK(store_value(parameter, element));
  return {};
}

Status store_arguments(const Call& call, const Json& arguments, Permissions granted) {
  std::vector<std::string> names;
  for (const Parameter& parameter : call.parameters) {
    if (missing_flag(parameter.needs, granted).empty()) names.push_back(parameter.name);
    const auto given = arguments.find(parameter.name);
    if (given != arguments.end() && !given->empty() && (*given != false || !parameter.option.is_flag())) {
      HR_CHECK(require_permission(parameter.name, parameter.needs, granted));
      HR_CHECK(store_argument(parameter, *given));
    } else if (parameter.required) {
      return fail(ErrorCode::Usage, parameter.name + " is required");
    } else if (parameter.name == "timeout") {
      parameter.option.store(kDefaultTimeout);
    }
  }
  for (const auto& argument : arguments.items()) {
    if (std::ranges::count(call.parameters, argument.key(), &Parameter::name) == 0)
      return fail(ErrorCode::Usage,
                  fmt::format("there is no argument '{}'; there are {}", argument.key(), fmt::join(names, ", ")));
  }
  return {};
}

Status check_input(const std::string& input, Permissions granted) {
  if (is_process_input(input)) return require_permission("attaching to a process", {.attach = true}, granted);
  // A pipe may be the server's own stdin.
  std::error_code ignored;
  const InputPath parts(input);
  if (parts.is_standard_input() || std::filesystem::is_other(parts.file, ignored))
    return fail(ErrorCode::Usage, input + " is a pipe or a device, not a file");
  return {};
}

}  // namespace

Json Tools::list() const {
  Json tools = Json::array();
  for (const ToolDefinition& tool : tool_definitions()) {
    if (!missing_flag(tool.needs, permissions_).empty()) continue;
    const Call call(tool);
    Json properties = Json::object();
    Json required = Json::array();
    for (const Parameter& parameter : call.parameters) {
      if (!missing_flag(parameter.needs, permissions_).empty()) continue;
      properties[parameter.name] = schema_of(parameter);
      if (parameter.required) required.push_back(parameter.name);
    }
    tools.push_back(
        {{"name", tool_name(tool)},
         {"description",
          fmt::format("{}\nOn the command line: {}", call.description.question, call.description.examples.front())},
         {"inputSchema",
          {{"type", "object"}, {"properties", properties}, {"required", required}, {"additionalProperties", false}}},
         {"annotations",
          {{"readOnlyHint", !permissions_.write}, {"destructiveHint", false}, {"openWorldHint", false}}}});
  }
  return tools;
}

std::optional<Json> Tools::call(const std::string& name, const Json& arguments) {
  const auto tool = std::ranges::find(tool_definitions(), name, tool_name);
  if (tool == tool_definitions().end()) return std::nullopt;
  const bool held_heaps = !cache_.empty();
  Result<Report> report = run(*tool, arguments);
  if (!report && held_heaps && report.error().code == ErrorCode::OutOfMemory) {
    cache_.clear();
    report = run(*tool, arguments);
  }
  cache_.trim();
  const std::string command(tool->command);
  return report ? envelope_of(*report) : envelope_of(command, with_usage_hint(report.error(), command));
}

Result<Report> Tools::run(const ToolDefinition& tool, const Json& arguments) {
  HR_CHECK(require_permission(tool_name(tool), tool.needs, permissions_));
  Call call(tool);
  HR_CHECK(store_arguments(call, arguments, permissions_));
  for (const std::string& input : call.command->inputs()) HR_CHECK(check_input(input, permissions_));
  for (const std::string& file : call.shared.rules) HR_CHECK(check_input(file, permissions_));
  HR_TRY(outputs, call.shared.outputs_for(*call.command));
  HR_TRY(context, call.shared.context_for(*call.command, outputs));
  context.analysis.input = defaults_;
  std::ranges::copy(call.shared.binaries, std::back_inserter(context.analysis.input.binaries));
  std::ranges::copy(call.shared.app_patterns, std::back_inserter(context.analysis.input.app_patterns));
  context.analysis.cache = &cache_;
  context.show = [](const Report&) {};
  context.tell = [](const std::string&) {};
  HR_TRY(report, run_command(*call.command, context));
  for (const Output& output : std::span(outputs).subspan(1))
    HR_CHECK(write_report(report, output, call.shared.show_values || call.description.streams_rows));
  return std::move(report);
}

}  // namespace heaproot::mcp
