// Quotes arguments for the host's shell. Implemented once per host OS.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heaproot {

/// `word` as one argument, quoted only if need be.
std::string shell_word(std::string_view word);

/// `heaproot` and the arguments, quoted for the host's shell where need be.
std::string command_line(const std::vector<std::string>& arguments);

}  // namespace heaproot
