// The man page and the shells' completions, made from the commands themselves so that they are never out of date.
#pragma once

#include "cli/command.h"

namespace heaproot {

struct Manual {
  struct Entry {
    Command::Description description;
    /// Only the names and the help of options are of use here: their targets must not be written to.
    std::vector<Option> options;
  };

  std::vector<Entry> commands;
  std::vector<Option> shared;
};

std::string man_page(const Manual& manual);
std::string bash_completion(const Manual& manual);
std::string zsh_completion(const Manual& manual);

}  // namespace heaproot
