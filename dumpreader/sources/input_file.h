// From a path to bytes of a known format. Formats are told by content, never by name.
#pragma once

#include <string>

#include "dumpreader/sources/target.h"
#include "dumpreader/unpack/unpack.h"

namespace heaproot {

inline constexpr std::string_view kSnapshotSignature = "HRSNAP\r\n";
inline constexpr std::string_view kIndexSignature = "HRINDEX\n";
inline constexpr std::string_view kGcdumpSignature{"\x14\0\0\0!FastSerialization.1", 24};

enum class FileFormat : uint8_t { Unknown, Elf, Minidump, MachO, Snapshot, Gcdump, Index };

FileFormat format_of(ByteView first_bytes);

struct InputFile : Unpacked {
  FileFormat format = FileFormat::Unknown;
};

/// Fails with `UnknownFormat`, saying what the file seems to be, unless it holds something that heaproot knows.
Result<InputFile> open_input_file(const std::string& path, const Work& work);

/// How to get a dump that heaproot can read.
/// On Windows only a full dump is sure to have the runtime's records of types.
Hint collect_dump_hint(Os os = Os::Linux);

}  // namespace heaproot
