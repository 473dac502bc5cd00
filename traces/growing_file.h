// A file that is of use before it is finished, and so is written in place.
#pragma once

#include <fstream>

#include "base/result.h"
#include "base/units.h"

namespace heaproot {

class GrowingFile {
 public:
  /// Replaces any file of that name with an empty one that only its owner can read.
  static Result<GrowingFile> create(const std::string& path);

  /// The bytes reach the OS at once, so a kill loses none.
  Status append(ByteView bytes);

 private:
  explicit GrowingFile(const std::string& path);

  std::string path_;
  std::ofstream stream_;
};

}  // namespace heaproot
