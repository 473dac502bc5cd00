// The assemblies and symbols that came in an archive with a dump.
#pragma once

#include <map>
#include <vector>

#include "base/private_folder.h"
#include "base/units.h"

namespace heaproot {

/// They lie in a private folder for as long as this lives.
class BundledFiles {
 public:
  /// Whether a member of that name, which starts so, may name types, methods or lines.
  static bool is_useful(std::string_view member, ByteView start);

  /// Where to write it. Of a member's path only the file name is used, so none can lie outside the folder.
  /// Empty if there are too many of that name.
  Result<std::string> place_for(std::string_view member);
  /// As for --binaries. The second file of a name goes to the second, and so on.
  const std::vector<std::string>& folders() const { return folders_; }

 private:
  std::unique_ptr<PrivateFolder> root_;
  std::vector<std::string> folders_;
  std::map<std::string, size_t> namesakes_;
};

}  // namespace heaproot
