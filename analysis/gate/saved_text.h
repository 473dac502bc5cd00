// Text files as editors and shells save them.
#pragma once

#include <string>
#include <string_view>

namespace heaproot {

/// From UTF-8, UTF-16 of either byte order or Windows-1252, with or without a byte order mark, to UTF-8 whose lines
/// end in a line feed alone and whose spaces are plain ones.
std::string decode_saved_text(std::string_view bytes);

}  // namespace heaproot
