// Text files as editors and shells save them.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace heaproot {

/// Decodes UTF-8 or UTF-16 of either byte order, with or without a byte order mark, and any other bytes as
/// Windows-1252. The result is valid UTF-8, with line feeds for line ends and plain spaces for no-break ones.
std::string decode_saved_text(std::string_view bytes);

/// The bytes of a file of at most 4 MiB. `kind` is for the message: "budget file".
Result<std::string> read_settings_file(const std::string& path, std::string_view kind);

}  // namespace heaproot
