// How the host's shell wants words written. Implemented once per host OS.
#pragma once

#include <string>
#include <string_view>

namespace heaproot {

/// `word` as one argument, quoted only if need be.
std::string shell_word(std::string_view word);

}  // namespace heaproot
