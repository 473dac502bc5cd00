#include <fmt/format.h>

#include <algorithm>

#include "cli/manual/manual.h"
#include "cli/shared_options.h"

namespace heaproot {
namespace {

struct Word {
  std::string word;
  std::string help;
};

/// By family, the words that may follow it. The family "" holds the first words.
std::map<std::string, std::vector<Word>> command_words(const Manual& manual) {
  std::map<std::string, std::vector<Word>> words;
  for (const auto& [description, options] : manual.commands) {
    const size_t space = description.name.find(' ');
    const std::string first = description.name.substr(0, space);
    if (!words.contains(first))
      words[""].push_back({first, space == std::string::npos ? description.question : description.family_question});
    if (space != std::string::npos) words[first].push_back({description.name.substr(space + 1), description.question});
  }
  return words;
}

std::vector<Option> named_options(const Manual& manual, const Manual::Entry& command) {
  std::vector<Option> all = command.options;
  all.insert(all.end(), manual.shared.begin(), manual.shared.end());
  all.push_back({"-h,--help", "", "Show the options and examples"});
  std::erase_if(all, [](const Option& option) { return option.is_positional() || option.names == "--"; });
  return all;
}

std::string format_choices(const Manual::Entry& command) {
  return fmt::format("{}", fmt::join(format_names(command.description), " "));
}

/// Escapes text that will stand between single quotes. `special` are the characters that need a backslash there.
std::string zsh_text(std::string_view text, std::string_view special) {
  std::string out;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) out += '\\';
    out += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  }
  return out;
}

std::string zsh_value(const Option& option, const Manual::Entry& command) {
  if (option.is_flag()) return "";
  const std::string& kind = option.value_name;
  const std::string action = kind == "FILE"     ? "_files"
                             : kind == "DIR"    ? "_files -/"
                             : kind == "PID"    ? "_pids"
                             : kind == "FORMAT" ? fmt::format("({})", format_choices(command))
                                                : " ";
  return fmt::format(":{}:{}", kind, action);
}

}  // namespace

std::string bash_completion(const Manual& manual) {
  std::string commands;
  for (const auto& [family, words] : command_words(manual)) {
    commands += fmt::format("    '{}') words='", family);
    for (const Word& word : words) commands += word.word + " ";
    commands += family.empty() ? "--help --version' ;;\n" : "--help' ;;\n";
  }
  std::string options;
  for (const Manual::Entry& command : manual.commands) {
    std::string names;
    for (const Option& option : named_options(manual, command)) names += option.spellings().back() + " ";
    options += fmt::format("    '{} '*) options='{}' formats='{}' ;;\n", command.description.name, names,
                           format_choices(command));
  }
  return fmt::format(R"sh(# shellcheck shell=bash
# Completion for heaproot. Where it offers nothing, bash offers files.
_heaproot() {{
  local current=$2 previous=$3 before=${{COMP_WORDS[*]:1:COMP_CWORD-1}} words='' options='' formats=''
  case $before in
{}  esac
  case "$before " in
{}  esac
  [[ $current == -* && -n $options ]] && words=$options
  [[ $previous == --format ]] && words=$formats
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _heaproot heaproot
)sh",
                     commands, options);
}

std::string zsh_completion(const Manual& manual) {
  std::string out = "#compdef heaproot\n\nlocal -a choices\ncase ${(j: :)words[2,CURRENT-1]} in\n";
  for (const auto& [family, words] : command_words(manual)) {
    out += fmt::format("  '{}')\n    choices=(\n", family);
    for (const Word& word : words) out += fmt::format("      '{}:{}'\n", word.word, zsh_text(word.help, "\\"));
    out += "    )\n    _describe command choices\n    return ;;\n";
  }
  out += "esac\n\ncase \"${(j: :)words[2,CURRENT-1]} \" in\n";
  for (const Manual::Entry& command : manual.commands) {
    const std::string& name = command.description.name;
    out += fmt::format("  '{0} '*)\n    shift {1} words\n    (( CURRENT -= {1} ))\n    _arguments -S \\\n", name,
                       1 + std::ranges::count(name, ' '));
    for (const Option& option : named_options(manual, command)) {
      for (const std::string& spelling : option.spellings()) {
        out += fmt::format("      '{}{}[{}]{}' \\\n", option.is_list() ? "*" : "", spelling,
                           zsh_text(option.help, "\\[]"), zsh_value(option, command));
      }
    }
    out += "      '*:file:_files' ;;\n";
  }
  return out + "esac\n";
}

}  // namespace heaproot
