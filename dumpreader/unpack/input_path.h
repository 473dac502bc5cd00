// What an INPUT that is no process names: a file, stdin, or a member of an archive in either.
#pragma once

#include <filesystem>
#include <string>

namespace heaproot {

inline constexpr std::string_view kMemberSeparator = "::";

struct InputPath {
  std::string file;
  /// Empty unless one was chosen.
  std::string member;

  /// A file whose own name has the separator stays whole.
  explicit InputPath(const std::string& path) : file(path) {
    std::error_code ignored;
    const size_t separator = path.find(kMemberSeparator);
    if (separator == std::string::npos || std::filesystem::exists(path, ignored)) return;
    file.resize(separator);
    member = path.substr(separator + kMemberSeparator.size());
  }

  bool is_standard_input() const { return file == "-"; }
};

}  // namespace heaproot
