#include "dumpreader/clr/pe_image.h"

#include <algorithm>
#include <vector>

#include "base/cursor.h"

namespace heaproot {
namespace {

constexpr size_t kFileHeaderSize = 24;
constexpr size_t kSectionHeaderSize = 40;
constexpr size_t kExceptionDirectory = 3;
constexpr size_t kDebugDirectory = 6;
constexpr size_t kCliDirectory = 14;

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

std::optional<uint64_t> file_offset_of(uint64_t rva, ByteView sections) {
  for (Cursor table(sections); table.fits(1, kSectionHeaderSize);) {
    Cursor section(table.take(kSectionHeaderSize), 12);
    const uint32_t start = section.u32();
    const uint32_t size = section.u32();
    if (rva >= start && rva - start < size) return uint64_t{section.u32()} + (rva - start);
  }
  return std::nullopt;
}

/// At the directory's address, which its size follows.
Cursor directory_entry(ByteView optional_header, size_t directory) {
  const size_t first = Cursor(optional_header).u16() == 0x20B ? 112 : 96;
  return Cursor(optional_header, first + 8 * directory);
}

/// An address and a size.
AddressRange read_range(Cursor& cursor) {
  const Address start = cursor.u32();
  return {start, start + cursor.u32()};
}

std::optional<AddressRange> find_directory(const ImageReader& read, size_t directory) {
  const auto header = read_file_header(read);
  if (!header) return std::nullopt;
  const auto optional_header = read_bytes(read, header->end, header->optional_header_size);
  Cursor entry = directory_entry(optional_header, directory);
  const AddressRange range = read_range(entry);
  return entry.ok() && range.start != 0 ? std::optional(range) : std::nullopt;
}

/// Where `read` finds the data of the debug directory's entries of that type.
std::vector<AddressRange> debug_records(const ImageReader& read, bool loaded, uint32_t type) {
  constexpr size_t kEntrySize = 28;
  constexpr size_t kMostRecords = 16;
  const auto directory = find_directory(read, kDebugDirectory);
  const ImageReader by_rva = loaded ? read : as_loaded(read);
  if (!directory || !by_rva) return {};
  const auto entries =
      read_bytes(by_rva, directory->start, std::min<size_t>(directory->size(), kMostRecords * kEntrySize));
  std::vector<AddressRange> records;
  for (Cursor table(entries); table.fits(1, kEntrySize);) {
    Cursor entry(table.take(kEntrySize), 12);
    if (entry.u32() != type) continue;
    const Bytes size = entry.u32();
    const Address start = entry.skip(loaded ? 0 : 4).u32();
    records.push_back({start, start + size});
  }
  return records;
}

std::optional<PdbReference> parse_codeview(ByteView record) {
  if (!as_text(record).starts_with("RSDS")) return std::nullopt;
  PdbReference reference;
  Cursor cursor(record, 4);
  std::ranges::copy(cursor.take(reference.guid.size()), reference.guid.begin());
  reference.path = cursor.skip(4).c_string();
  // Precompiled code has a PDB of its own, which says nothing of the source.
  if (!cursor.ok() || reference.path.ends_with(".ni.pdb")) return std::nullopt;
  return reference;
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

std::optional<Address> read_pe_preferred_base(const ImageReader& read) {
  const auto header = read_file_header(read);
  if (!header) return std::nullopt;
  const auto optional_header = read_bytes(read, header->end, header->optional_header_size);
  Cursor cursor(optional_header);
  const Address base = cursor.u16() == 0x20B ? cursor.seek(24).u64() : cursor.seek(28).u32();
  return cursor.ok() ? std::optional(base) : std::nullopt;
}

std::optional<PeImage> read_pe_image(const ImageReader& read, bool loaded) {
  const auto header = read_file_header(read);
  if (!header) return std::nullopt;
  const auto optional_header = read_bytes(read, header->end, header->optional_header_size);
  const auto sections = read_sections(read, *header);

  const uint32_t cli_rva = directory_entry(optional_header, kCliDirectory).u32();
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

std::optional<PdbReference> read_pdb_reference(const ImageReader& read, bool loaded) {
  constexpr size_t kLargestRecord = 4096;
  constexpr uint32_t kCodeView = 2;
  for (const AddressRange record : debug_records(read, loaded, kCodeView)) {
    if (record.size() > kLargestRecord) continue;
    if (auto reference = parse_codeview(read_bytes(read, record.start, record.size()))) return reference;
  }
  return std::nullopt;
}

std::optional<AddressRange> find_embedded_pdb(const ImageReader& read) {
  constexpr uint32_t kEmbeddedPdb = 17;
  const std::vector<AddressRange> records = debug_records(read, true, kEmbeddedPdb);
  return records.empty() ? std::nullopt : std::optional(records.front());
}

std::optional<AddressRange> find_function_table(const ImageReader& read) {
  return find_directory(read, kExceptionDirectory);
}

std::optional<AddressRange> find_ready_to_run_section(const ImageReader& read, uint32_t type) {
  constexpr uint64_t kNativeHeaderInCliHeader = 64;
  constexpr size_t kHeaderSize = 16;
  constexpr size_t kEntrySize = 12;
  constexpr uint32_t kMostSections = 256;
  const auto cli_header = find_directory(read, kCliDirectory);
  if (!cli_header) return std::nullopt;
  const uint64_t start = Cursor(read_bytes(read, cli_header->start + kNativeHeaderInCliHeader, 4)).u32();
  const auto header = read_bytes(read, start, kHeaderSize);
  if (!as_text(header).starts_with("RTR")) return std::nullopt;
  const auto entries =
      read_bytes(read, start + kHeaderSize, std::min(Cursor(header, 12).u32(), kMostSections) * kEntrySize);
  for (Cursor table(entries); table.fits(1, kEntrySize);) {
    Cursor entry(table.take(kEntrySize));
    if (entry.u32() == type) return read_range(entry);
  }
  return std::nullopt;
}

ImageReader as_loaded(ImageReader file) {
  const auto header = read_file_header(file);
  if (!header) return {};
  std::vector<uint8_t> sections = read_sections(file, *header);
  const uint64_t headers_end = header->end + header->optional_header_size + sections.size();
  return [file = std::move(file), sections = std::move(sections), headers_end](uint64_t rva, ByteBuffer out) {
    const auto offset = rva < headers_end ? rva : file_offset_of(rva, sections);
    return offset && file(*offset, out);
  };
}

std::vector<uint8_t> read_bytes(const ImageReader& read, uint64_t offset, size_t size) {
  std::vector<uint8_t> bytes(size);
  if (!read(offset, bytes)) bytes.clear();
  return bytes;
}

}  // namespace heaproot
