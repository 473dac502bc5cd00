// Finds the dump or the trace in a file that may be compressed or an archive, or both, and unpacks it into a temporary
// file, because dumps are read at random. All layers are read in one pass.
#pragma once

#include "base/file.h"
#include "base/work.h"
#include "dumpreader/unpack/bundled_files.h"

namespace heaproot {

struct WantedContent {
  /// "dump" or "trace".
  std::string_view noun;
  /// By its first bytes.
  bool (*is_wanted)(ByteView start);
  bool with_binaries = false;
};

struct Unpacked {
  /// The file itself if it is not packed. Of compressed content that is not wanted, only the start.
  File file;
  /// The outermost layer, such as "gzip". Empty if there is none.
  std::string compression;
  /// Whether the packed file ended early. `file` then holds what came before.
  bool cut_off = false;
  /// Null if there are none.
  std::shared_ptr<const BundledFiles> bundled;
};

/// See InputPath for `path`. docs/limits.md has the limits.
Result<Unpacked> open_unpacked(const std::string& path, const WantedContent& wanted, const Work& work);

}  // namespace heaproot
