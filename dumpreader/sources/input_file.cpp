#include "dumpreader/sources/input_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/cursor.h"
#include "dumpreader/unpack/byte_stream.h"
#include "dumpreader/unpack/packing.h"

namespace heaproot {
namespace {

std::vector<uint8_t> first_bytes(const File& file) {
  std::vector<uint8_t> bytes(kTellingBytes);
  bytes.resize(file.read(0, bytes));
  return bytes;
}

bool is_dump(ByteView start) {
  constexpr uint16_t kElfCore = 4;
  const FileFormat format = format_of(start);
  return format != FileFormat::Unknown && (format != FileFormat::Elf || Cursor(start, 16).u16() == kElfCore);
}

std::string describe_foreign(ByteView bytes) {
  const std::string_view text = as_text(bytes);
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kSignatures = {{
      {"SQLite format 3", "an SQLite database; open it with sqlite3, or give heaproot the dump that it was made from"},
      {"\xCF\xFA\xED\xFE", "a macOS program or library, not a dump"},
      {"MZ", "a Windows program or a .NET assembly, not a dump"},
      {"Nettrace", "an EventPipe trace, which holds events and no heap; see `heaproot trace --help`"},
      {"PAGEDU", "a dump of the Windows kernel, not of a process"},
      {"version https://git-lfs", "a Git LFS pointer; run `git lfs pull` to get the file itself"},
  }};
  for (const auto& [signature, description] : kSignatures) {
    if (text.starts_with(signature)) return fmt::format("this is {}", description);
  }
  if (std::ranges::all_of(bytes, [](uint8_t byte) { return byte >= '\t'; })) return "this is a text file, not a dump";
  return "this is not a dump in a format that heaproot knows";
}

}  // namespace

FileFormat format_of(ByteView first_bytes) {
  constexpr std::array<std::pair<std::string_view, FileFormat>, 5> kSignatures = {{
      {kSnapshotSignature, FileFormat::Snapshot},
      {kIndexSignature, FileFormat::Index},
      {kGcdumpSignature, FileFormat::Gcdump},
      {"\177ELF", FileFormat::Elf},
      {"MDMP", FileFormat::Minidump},
  }};
  for (const auto& [signature, format] : kSignatures) {
    if (as_text(first_bytes).starts_with(signature)) return format;
  }
  constexpr uint32_t kMachO = 0xFEEDFACF;
  constexpr uint32_t kMachOCore = 4;
  Cursor header(first_bytes);
  return header.u32() == kMachO && header.seek(12).u32() == kMachOCore ? FileFormat::MachO : FileFormat::Unknown;
}

Result<InputFile> open_input_file(const std::string& path, const Work& work) {
  HR_TRY(unpacked, open_unpacked(path, {"dump", is_dump, true}, work));
  if (unpacked.file.size() == 0) {
    if (unpacked.cut_off)
      return fail(ErrorCode::Truncated, "the file is cut off before any content", {copy_again_hint()});
    return fail(ErrorCode::UnknownFormat, "the file is empty");
  }
  const std::vector<uint8_t> start = first_bytes(unpacked.file);
  const FileFormat format = format_of(start);
  if (format == FileFormat::Unknown) return fail(ErrorCode::UnknownFormat, describe_foreign(start));
  return InputFile{std::move(unpacked), format};
}

Hint collect_dump_hint(Os os) {
  if (os == Os::Windows) return {"Collect a full dump.", "dotnet-dump collect --type Full -p PID -o app.dmp"};
  return {"Collect a dump that includes the heap.", "dotnet-dump collect --type Heap -p PID -o app.core"};
}

}  // namespace heaproot
