#include "dumpreader/clr/pe_image.h"

#include <vector>

#include "base/cursor.h"

namespace heaproot {
namespace {

constexpr size_t kFileHeaderSize = 24;
constexpr size_t kSectionHeaderSize = 40;
constexpr size_t kCliDirectory = 14;

/// Empty on failure, which then fails the cursor over it.
std::vector<uint8_t> read_bytes(const ImageReader& read, uint64_t offset, size_t size) {
  std::vector<uint8_t> bytes(size);
  if (!read(offset, bytes)) bytes.clear();
  return bytes;
}

struct FileHeader {
  uint64_t end = 0;
  uint16_t section_count = 0;
  uint32_t timestamp = 0;
  uint16_t optional_header_size = 0;
};

std::optional<FileHeader> read_file_header(const ImageReader& read) {
  const auto dos = read_bytes(read, 0, 64);
  if (!as_text(dos).starts_with("MZ")) return std::nullopt;
  const uint64_t start = Cursor(dos, 60).u32();
  const auto bytes = read_bytes(read, start, kFileHeaderSize);
  if (Cursor(bytes).u32() != 0x4550) return std::nullopt;
  return FileHeader{start + kFileHeaderSize, Cursor(bytes, 6).u16(), Cursor(bytes, 8).u32(), Cursor(bytes, 20).u16()};
}

std::vector<uint8_t> read_sections(const ImageReader& read, const FileHeader& header) {
  return read_bytes(read, header.end + header.optional_header_size, header.section_count * kSectionHeaderSize);
}

std::optional<uint64_t> file_offset_of(uint32_t rva, ByteView sections) {
  for (Cursor table(sections); table.fits(1, kSectionHeaderSize);) {
    Cursor section(table.take(kSectionHeaderSize), 12);
    const uint32_t start = section.u32();
    const uint32_t size = section.u32();
    if (rva >= start && rva - start < size) return uint64_t{section.u32()} + (rva - start);
  }
  return std::nullopt;
}

}  // namespace

std::optional<uint32_t> read_pe_timestamp(const ImageReader& read) {
  const auto header = read_file_header(read);
  return header ? std::optional(header->timestamp) : std::nullopt;
}

std::vector<AddressRange> read_pe_writable_sections(const ImageReader& read) {
  constexpr uint32_t kWritable = 0x80000000;
  const auto header = read_file_header(read);
  if (!header) return {};
  const auto sections = read_sections(read, *header);
  std::vector<AddressRange> ranges;
  for (Cursor table(sections); table.fits(1, kSectionHeaderSize);) {
    Cursor section(table.take(kSectionHeaderSize), 8);
    const Bytes size = section.u32();
    const Address start = section.u32();
    if ((section.seek(36).u32() & kWritable) != 0) ranges.push_back({start, start + size});
  }
  return ranges;
}

std::optional<PeImage> read_pe_image(const ImageReader& read, bool loaded) {
  const auto header = read_file_header(read);
  if (!header) return std::nullopt;
  const auto optional_header = read_bytes(read, header->end, header->optional_header_size);
  const auto sections = read_sections(read, *header);

  const size_t directories = Cursor(optional_header).u16() == 0x20B ? 112 : 96;
  const uint32_t cli_rva = Cursor(optional_header, directories + 8 * kCliDirectory).u32();
  const auto cli_in_file = file_offset_of(cli_rva, sections);
  if (cli_rva == 0 || !cli_in_file) return std::nullopt;
  const auto cli_header = read_bytes(read, loaded ? cli_rva : *cli_in_file, 16);
  Cursor cursor(cli_header, 8);
  const uint32_t metadata_rva = cursor.u32();
  const uint32_t metadata_size = cursor.u32();
  const auto metadata_in_file = file_offset_of(metadata_rva, sections);
  if (!cursor.ok() || !metadata_in_file) return std::nullopt;
  return PeImage{header->timestamp, metadata_size, *metadata_in_file, metadata_rva};
}

}  // namespace heaproot
