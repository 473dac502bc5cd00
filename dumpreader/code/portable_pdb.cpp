#include "dumpreader/code/portable_pdb.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

#include "base/text.h"

namespace heaproot {
namespace {

constexpr size_t kLongestDocumentName = 4096;

/// The sign is the lowest bit, and how far it extends depends on the number of bytes.
int64_t read_compressed_signed(Cursor& cursor) {
  const size_t start = cursor.position();
  const uint32_t bits = read_compressed(cursor);
  const size_t size = cursor.position() - start;
  const int64_t range = size == 1 ? 0x40 : size == 2 ? 0x2000 : 0x10000000;
  return int64_t{bits >> 1} - ((bits & 1) != 0 ? range : 0);
}

struct SequencePoint {
  uint64_t il_offset = 0;
  uint32_t document = 0;
  int64_t line = 0;
};

/// The last visible point at or before `il_offset`, or else the first. Each record holds changes to the one before.
std::optional<SequencePoint> find_point(ByteView records, uint32_t document, uint32_t il_offset) {
  Cursor cursor(records);
  read_compressed(cursor);  // The signature of the locals.
  SequencePoint point{.document = document != 0 ? document : read_compressed(cursor)};
  std::optional<SequencePoint> found;
  for (bool is_first = true; cursor.remaining() > 0; is_first = false) {
    const uint32_t step = read_compressed(cursor);
    if (step == 0 && !is_first) {
      point.document = read_compressed(cursor);
      continue;
    }
    point.il_offset += step;
    if (found && point.il_offset > il_offset) break;
    const uint32_t lines = read_compressed(cursor);
    const bool is_hidden = read_compressed(cursor) == 0 && lines == 0;
    if (is_hidden) continue;
    point.line += found ? read_compressed_signed(cursor) : read_compressed(cursor);
    read_compressed(cursor);  // The column.
    found = point;
  }
  return cursor.ok() ? found : std::nullopt;
}

}  // namespace

std::optional<PortablePdb> PortablePdb::parse(std::vector<uint8_t> bytes) {
  std::optional<Metadata> tables = Metadata::parse(std::move(bytes));
  return tables ? std::optional(PortablePdb(std::move(*tables))) : std::nullopt;
}

std::optional<PortablePdb> PortablePdb::parse_embedded(ByteView record) {
  // Deflate shrinks nothing further than this, so a damaged size cannot claim much memory.
  constexpr Bytes kBestRatio = 1032;
  Cursor cursor(record, 4);
  const Bytes size = cursor.u32();
  if (!as_text(record).starts_with("MPDB") || size > std::min(kLargestPdb, record.size() * kBestRatio))
    return std::nullopt;
  const ByteView compressed = cursor.take(cursor.remaining());
  std::vector<uint8_t> bytes(size);
  z_stream stream{};
  stream.next_in = compressed.data();
  stream.avail_in = static_cast<uInt>(compressed.size());
  stream.next_out = bytes.data();
  stream.avail_out = static_cast<uInt>(bytes.size());
  const bool is_whole = inflateInit2(&stream, -MAX_WBITS) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&stream);
  return is_whole ? parse(std::move(bytes)) : std::nullopt;
}

std::optional<SourceLine> PortablePdb::line_at(uint32_t method_row, uint32_t il_offset) const {
  const auto document = tables_.cell(Metadata::kMethodDebugInformation, method_row, 0);
  const auto records = tables_.blob_cell(Metadata::kMethodDebugInformation, method_row, 1);
  const auto point = document && records ? find_point(*records, *document, il_offset) : std::nullopt;
  if (!point || point->line <= 0 || point->line > INT32_MAX) return std::nullopt;
  const auto file = document_name(point->document);
  return file ? std::optional(SourceLine{printable(*file), static_cast<uint32_t>(point->line)}) : std::nullopt;
}

/// A separator, and then the blobs of the parts that it joins.
std::optional<std::string> PortablePdb::document_name(uint32_t row) const {
  Cursor cursor(tables_.blob_cell(Metadata::kDocument, row, 0).value_or(ByteView()));
  const auto separator = static_cast<char>(cursor.u8());
  std::string name;
  for (bool is_first = true; cursor.remaining() > 0; is_first = false) {
    const auto part = tables_.blob_at(read_compressed(cursor));
    if (!part || name.size() + part->size() > kLongestDocumentName) return std::nullopt;
    if (!is_first && separator != 0) name += separator;
    name += as_text(*part);
  }
  return cursor.ok() && !name.empty() ? std::optional(name) : std::nullopt;
}

}  // namespace heaproot
