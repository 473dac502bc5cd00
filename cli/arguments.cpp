#include "cli/arguments.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include "analysis/type_pattern.h"

namespace heaproot {
namespace {

void add_option(CLI::App& app, const Option& option, const std::string& group) {
  const bool positional = option.is_positional();
  CLI::Option* added = nullptr;
  if (bool* const* flag = std::get_if<bool*>(&option.target)) {
    added = app.add_flag(option.names, **flag, option.help);
  } else if (auto* const* list = std::get_if<std::vector<std::string>*>(&option.target)) {
    added = app.add_option(option.names, **list, option.help)->allow_extra_args(positional);
  } else {
    const auto store = [option](const std::string& value) { option.store(value); };
    added = app.add_option_function<std::string>(option.names, store, option.help);
  }
  added->type_name(option.value_name)->required(positional);
  if (!positional) added->group(group);
}

std::string usage_message(const CLI::ParseError& error, const std::vector<std::string>& arguments,
                          const CLI::App& app) {
  const CLI::App* level = &app;
  size_t word = 0;
  for (; !level->get_subcommands().empty(); ++word) level = level->get_subcommands().front();
  std::vector<std::string> names;
  for (const CLI::App* choice : level->get_subcommands({})) names.push_back(choice->get_name());
  if (names.empty()) return error.what();
  if (word >= arguments.size() || arguments[word].starts_with('-')) {
    return fmt::format("a command must {}: {}", word == 0 ? "come first" : "follow " + level->get_name(),
                       fmt::join(names, ", "));
  }
  const std::vector<std::string> nearest = nearest_names(arguments[word], names, 1);
  return fmt::format("there is no command '{}'{}", arguments[word],
                     nearest.empty() ? "" : "; did you mean " + nearest.front() + "?");
}

/// The members of a family go under one subcommand, whose help lists them.
CLI::App& add_command(CLI::App& app, const Command::Description& description) {
  const size_t space = description.name.find(' ');
  if (space == std::string::npos) return *app.add_subcommand(description.name, description.question);
  const std::string word = description.name.substr(0, space);
  const auto known = app.get_subcommands([&](CLI::App* sub) { return sub->get_name() == word; });
  CLI::App* family = known.empty() ? app.add_subcommand(word, description.family_question) : known.front();
  family->group("Commands")->footer("")->require_subcommand(1, 1);
  return *family->add_subcommand(description.name.substr(space + 1), description.question);
}

}  // namespace

Result<ParsedArguments> parse_arguments(const std::vector<std::string>& arguments,
                                        std::span<const std::unique_ptr<Command>> commands,
                                        const std::vector<Option>& shared) {
  CLI::App app(std::string(kPurpose) + ".", "heaproot");
  app.set_version_flag("--version", "heaproot " HEAPROOT_VERSION);
  app.require_subcommand(1, 1);
  app.footer(
      "Examples:\n  heaproot diff before.core after.core\n  heaproot dominators app.core\n  heaproot types --help\n\n"
      "Exit status: 0 done or passed, 1 leak, 2 wrong usage, 3 unusable input or no verdict.");
  std::vector<const CLI::App*> subcommands;
  auto own_end = arguments.end();
  for (const auto& command : commands) {
    const Command::Description description = command->describe();
    CLI::App& sub = add_command(app, description);
    subcommands.push_back(&sub);
    sub.group("Commands")->footer(fmt::format("Examples:\n  {}", fmt::join(description.examples, "\n  ")));
    for (const Option& option : command->options()) {
      if (option.names != "--") {
        add_option(sub, option, "Options");
        continue;
      }
      sub.footer(fmt::format("  -- {:<24} {}\n\n{}", option.value_name + "...", option.help, sub.get_footer()));
      if (description.name != named_command(arguments, commands)) continue;
      own_end = std::ranges::find(arguments, "--");
      if (own_end != arguments.end())
        std::get<std::vector<std::string>*>(option.target)->assign(own_end + 1, arguments.end());
    }
    for (Option option : shared) {
      const bool is_own = option.names.starts_with("-o,") && !description.own_output.empty();
      if (is_own) option.help = description.own_output;
      add_option(sub, option, is_own ? "Options" : "Options of every command");
    }
  }

  try {
    app.parse(std::vector<std::string>(std::reverse_iterator(own_end), arguments.rend()));
  } catch (const CLI::CallForVersion& version) {
    return ParsedArguments{nullptr, fmt::format("{}\n", version.what())};
  } catch (const CLI::Success&) {
    return ParsedArguments{nullptr, app.help()};
  } catch (const CLI::ParseError& error) {
    return fail(ErrorCode::Usage, usage_message(error, arguments, app));
  }
  const auto chosen = std::ranges::find_if(subcommands, [](const CLI::App* sub) { return sub->parsed(); });
  return ParsedArguments{commands[chosen - subcommands.begin()].get()};
}

std::string named_command(const std::vector<std::string>& arguments,
                          std::span<const std::unique_ptr<Command>> commands) {
  const std::string typed = fmt::format("{} ", fmt::join(arguments, " "));
  for (const auto& command : commands) {
    if (std::string name = command->describe().name; typed.starts_with(name + ' ')) return name;
  }
  return {};
}

}  // namespace heaproot
