// Text files as editors and shells save them.
#pragma once

#include <string>
#include <string_view>

namespace heaproot {

/// Decodes UTF-8 or UTF-16 of either byte order, with or without a byte order mark, and any other bytes as
/// Windows-1252. The result is valid UTF-8, with line feeds for line ends and plain spaces for no-break ones.
std::string decode_saved_text(std::string_view bytes);

}  // namespace heaproot
