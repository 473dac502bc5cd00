// Unpacks a compressed input into a temporary file, because dumps are read at random.
#pragma once

#include <algorithm>
#include <string_view>

#include "dumpreader/sources/input_file.h"

namespace heaproot {

struct Unpacked {
  File file;
  bool cut_off = false;
};

/// What is to come out of a compressed file.
struct Unpacking {
  /// "dump" or "trace".
  std::string_view noun;
  /// By its first bytes. It chooses the member of a zip file, and ends the unpacking of anything else early.
  bool (*is_wanted)(ByteView start);
  /// Of the file as it was given, however many layers it has. The limits grow with it.
  Bytes packed_size = 0;

  /// A kernel core is a few MB of content among the 256 GB that the GC reserves.
  Bytes most_bytes() const { return std::max(kAlwaysAllowed, packed_size * 200'000); }
  /// Without the runs of zeros, which take no disk. Dumps pack about 50 to 1.
  Bytes most_content() const { return std::max(kAlwaysAllowed, packed_size * 2'000); }

  static constexpr Bytes kAlwaysAllowed = 4'000'000'000;
};

struct Decompressor {
  std::string_view name;
  /// A stream that ends early gives what it holds, and one that is not wanted only its start. One that fails its
  /// checksum is an error.
  Result<Unpacked> (*unpack)(const File& packed, const Unpacking& wanted, const Work& work);
};

/// Null if `format` is not a compression format.
const Decompressor* decompressor_for(FileFormat format);

}  // namespace heaproot
