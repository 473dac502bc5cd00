// Unpacks a compressed input into a temporary file, because dumps are read at random.
#pragma once

#include <string_view>

#include "dumpreader/sources/input_file.h"

namespace heaproot {

struct Unpacked {
  File file;
  bool cut_off = false;
};

struct Decompressor {
  std::string_view name;
  /// A stream that ends early gives what it holds. One that fails its checksum is an error.
  Result<Unpacked> (*unpack)(const File& packed, const Work& work);
};

/// Which member of a zip file to unpack, by its first bytes. A Decompressor takes the dump.
struct ZipMember {
  std::string_view noun;
  bool (*matches)(ByteView start);
};
Result<Unpacked> unpack_zip_member(const File& packed, const ZipMember& wanted, const Work& work);

/// Null if `format` is not a compression format.
const Decompressor* decompressor_for(FileFormat format);

}  // namespace heaproot
