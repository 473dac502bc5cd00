// An application's .deps.json, in which the SDK lists each assembly under the project or the package that it came from.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/units.h"

namespace heaproot {

/// Those of the largest applications have about a megabyte.
inline constexpr Bytes kLargestDepsFile = 16 * kMiB;

struct Dependency {
  bool is_project = false;
  /// "8.0.1.0". Empty if the file does not say.
  std::string version;
};

/// By assembly name in lower case. Plain references to files are left out, as they may be anyone's.
using DepsFile = std::map<std::string, Dependency>;

/// Nothing if `text` is too large or is no such file.
std::optional<DepsFile> parse_deps_file(std::string_view text);

}  // namespace heaproot
