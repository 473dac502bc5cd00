#include "dumpreader/sources/input_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/cursor.h"
#include "dumpreader/sources/decompress.h"

namespace heaproot {
namespace {

using namespace std::string_view_literals;

// A dump that was zipped to mail it and then gzipped by a tool still opens; a file that contains itself does not.
constexpr int kMostLayers = 3;

std::vector<uint8_t> first_bytes(const File& file) {
  std::vector<uint8_t> bytes(512);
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
  constexpr std::array<std::pair<std::string_view, std::string_view>, 10> kSignatures = {{
      {"SQLite format 3", "an SQLite database; open it with sqlite3, or give heaproot the dump that it was made from"},
      {"\xCF\xFA\xED\xFE", "a macOS program or library, not a dump"},
      {"MZ", "a Windows program or a .NET assembly, not a dump"},
      {"\xFD"
       "7zXZ"sv,
       "an xz file; unpack it first (gzip, zstd and zip open as they are)"},
      {"BZh", "a bzip2 file; unpack it first (gzip, zstd and zip open as they are)"},
      {"7z\xBC\xAF", "a 7-Zip archive; unpack it first (gzip, zstd and zip open as they are)"},
      {"\x04\x22\x4D\x18", "an lz4 file; unpack it first (gzip, zstd and zip open as they are)"},
      {"Nettrace", "an EventPipe trace, which holds events and no heap; see `heaproot trace --help`"},
      {"PAGEDU", "a dump of the Windows kernel, not of a process"},
      {"version https://git-lfs", "a Git LFS pointer; run `git lfs pull` to get the file itself"},
  }};
  for (const auto& [signature, description] : kSignatures) {
    if (text.starts_with(signature)) return fmt::format("this is {}", description);
  }
  constexpr size_t kTarMagic = 257;
  if (text.size() > kTarMagic && text.substr(kTarMagic).starts_with("ustar")) {
    return "this is a tar archive; extract the dump from it first";
  }
  if (std::ranges::all_of(bytes, [](uint8_t byte) { return byte >= '\t'; })) return "this is a text file, not a dump";
  return "this is not a dump in a format that heaproot knows";
}

}  // namespace

FileFormat format_of(ByteView first_bytes) {
  constexpr std::array<std::pair<std::string_view, FileFormat>, 10> kSignatures = {{
      {kSnapshotSignature, FileFormat::Snapshot},
      {kIndexSignature, FileFormat::Index},
      {kGcdumpSignature, FileFormat::Gcdump},
      {"\177ELF", FileFormat::Elf},
      {"MDMP", FileFormat::Minidump},
      {"\x1F\x8B", FileFormat::Gzip},
      {"\x28\xB5\x2F\xFD", FileFormat::Zstd},
      {"\x50\x2A\x4D\x18", FileFormat::Zstd},  // The skippable frame that pzstd starts with.
      {"PK\3\4", FileFormat::Zip},
      {"PK\5\6", FileFormat::Zip},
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
  HR_TRY(file, File::open(path));
  InputFile input{std::move(file)};
  const Unpacking wanted{"dump", is_dump, input.file.size()};
  for (int layer = 0; layer <= kMostLayers; ++layer) {
    if (input.file.size() == 0) {
      if (input.cut_off) return fail(ErrorCode::Truncated, "the file is cut off before any content");
      return fail(ErrorCode::UnknownFormat, "the file is empty");
    }
    const std::vector<uint8_t> start = first_bytes(input.file);
    input.format = format_of(start);
    if (input.format == FileFormat::Unknown) return fail(ErrorCode::UnknownFormat, describe_foreign(start));
    const Decompressor* decompressor = decompressor_for(input.format);
    if (decompressor == nullptr) return input;

    HR_TRY(unpacked, decompressor->unpack(input.file, wanted, work));
    input.file = std::move(unpacked.file);
    input.cut_off = input.cut_off || unpacked.cut_off;
    if (layer == 0) input.compression = decompressor->name;
  }
  return fail(ErrorCode::LimitExceeded, fmt::format("the file is compressed more than {} times over", kMostLayers));
}

Hint collect_dump_hint(Os os) {
  if (os == Os::Windows) return {"Collect a full dump.", "dotnet-dump collect --type Full -p PID -o app.dmp"};
  return {"Collect a dump that includes the heap.", "dotnet-dump collect --type Heap -p PID -o app.core"};
}

}  // namespace heaproot
