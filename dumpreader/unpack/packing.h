// The kinds of compression and of archive, told by their first bytes.
#pragma once

#include <string_view>

#include "base/units.h"

namespace heaproot {

enum class Packing : uint8_t { None, Gzip, Zstd, Xz, Bzip2, Lz4, Tar, Zip, SevenZip };

/// As many as it takes to tell any format.
inline constexpr size_t kTellingBytes = 512;

Packing packing_of(ByteView start);
/// As `info` shows it.
std::string_view packing_name(Packing packing);
inline bool has_members(Packing packing) { return packing >= Packing::Tar; }

}  // namespace heaproot
