#include "cli/arguments.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include "reports/type_pattern.h"

namespace heaproot {
namespace {

void add_option(CLI::App& app, const Option& option, const std::string& group) {
  const bool positional = !option.names.starts_with('-');
  CLI::Option* added = nullptr;
  if (bool* const* flag = std::get_if<bool*>(&option.target)) {
    added = app.add_flag(option.names, **flag, option.help);
  } else if (auto* const* list = std::get_if<std::vector<std::string>*>(&option.target)) {
    added = app.add_option(option.names, **list, option.help)->allow_extra_args(positional);
  } else {
    const auto store = [target = option.target](const std::string& value) {
      if (std::string* const* text = std::get_if<std::string*>(&target)) **text = value;
      if (auto* const* text = std::get_if<std::optional<std::string>*>(&target)) **text = value;
    };
    added = app.add_option_function<std::string>(option.names, store, option.help);
  }
  added->type_name(option.value_name)->required(positional);
  if (!positional) added->group(group);
}

std::string usage_message(const CLI::ParseError& error, const std::vector<std::string>& arguments, const CLI::App& app,
                          const std::vector<std::string>& names) {
  if (!app.get_subcommands().empty()) return error.what();
  if (arguments.empty() || arguments.front().starts_with('-'))
    return fmt::format("a command must come first: {}", fmt::join(names, ", "));
  const std::vector<std::string> nearest = nearest_names(arguments.front(), names, 1);
  return fmt::format("there is no command '{}'{}", arguments.front(),
                     nearest.empty() ? "" : "; did you mean " + nearest.front() + "?");
}

}  // namespace

Result<ParsedArguments> parse_arguments(const std::vector<std::string>& arguments,
                                        std::span<const std::unique_ptr<Command>> commands,
                                        const std::vector<Option>& shared) {
  CLI::App app("Finds memory leaks in .NET programs, and names the field that holds them.", "heaproot");
  app.set_version_flag("--version", "heaproot " HEAPROOT_VERSION);
  app.require_subcommand(1, 1);
  app.footer(
      "Examples:\n  heaproot diff before.core after.core\n  heaproot dominators app.core\n  heaproot types --help\n\n"
      "Exit status: 0 done, 2 wrong usage, 3 unusable input.");
  std::vector<std::string> names;
  for (const auto& command : commands) {
    const Command::Description description = command->describe();
    CLI::App& sub = *app.add_subcommand(names.emplace_back(description.name), description.question);
    sub.group("Commands")->footer(fmt::format("Examples:\n  {}", fmt::join(description.examples, "\n  ")));
    for (const Option& option : command->options()) add_option(sub, option, "Options");
    for (Option option : shared) {
      const bool is_own = option.names.starts_with("-o,") && !description.own_output.empty();
      if (is_own) option.help = description.own_output;
      add_option(sub, option, is_own ? "Options" : "Options of every command");
    }
  }

  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForVersion& version) {
    return ParsedArguments{nullptr, fmt::format("{}\n", version.what())};
  } catch (const CLI::Success&) {
    return ParsedArguments{nullptr, app.help()};
  } catch (const CLI::ParseError& error) {
    return fail(ErrorCode::Usage, usage_message(error, arguments, app, names));
  }
  const auto chosen = std::ranges::find(names, app.get_subcommands().front()->get_name());
  return ParsedArguments{commands[chosen - names.begin()].get()};
}

}  // namespace heaproot
