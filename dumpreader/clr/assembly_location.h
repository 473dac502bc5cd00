// Where an assembly was loaded from, on the target's machine, and which build it is.
#pragma once

#include <string>
#include <vector>

#include "base/units.h"

namespace heaproot {

struct AssemblyLocation {
  /// Empty if it was emitted or loaded from bytes.
  std::string path;
  /// Not 0 in a single-file bundle.
  FileOffset offset_in_file = 0;
  /// Its MVID in hexadecimal digits. Empty if unknown.
  std::string build_id;
  /// In a snapshot, `path` is a file's name alone, since those of folders may be private. Then these are the root, such
  /// as "/" or "C:/", and a byte of a hash of each folder's name: too little to tell it, but enough to find it again.
  std::string root;
  std::string folder_marks;

  bool operator==(const AssemblyLocation&) const = default;
};

/// As a snapshot stores it.
AssemblyLocation without_folder_names(AssemblyLocation location);

/// The paths on this machine that fit the marks of such a location. It looks into at most 1,000 folders.
std::vector<std::string> find_marked_paths(const AssemblyLocation& location);

}  // namespace heaproot
