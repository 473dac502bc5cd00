#include "base/shell.h"

namespace heaproot {

std::string command_line(const std::vector<std::string>& arguments) {
  std::string line = "heaproot";
  for (const std::string& argument : arguments) line += " " + shell_word(argument);
  return line;
}

}  // namespace heaproot
