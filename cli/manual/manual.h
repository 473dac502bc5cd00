// The man page and the shells' completions, made from the commands themselves so that they are never out of date.
#pragma once

#include "cli/command.h"

namespace heaproot {

struct Manual {
  struct Entry {
    Command::Description description;
    /// Their targets mean nothing.
    std::vector<Option> options;
  };

  std::vector<Entry> commands;
  std::vector<Option> shared;
};

std::string man_page(const Manual& manual);
std::string bash_completion(const Manual& manual);
std::string zsh_completion(const Manual& manual);

}  // namespace heaproot
