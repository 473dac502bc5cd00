#include "heapgraph/gcdump/object_stream.h"

#include <utf8.h>

#include <iterator>

#include "base/text.h"
#include "dumpreader/sources/input_file.h"

namespace heaproot::gcdump {
namespace {

/// The trailer is two labels: that of the table of forward references, and its own.
size_t label_size_of(ByteView file) {
  for (const size_t size : {size_t{4}, size_t{8}}) {
    if (file.size() > 2 * size && Cursor(file, file.size() - size).sized(size) == file.size() - 2 * size) return size;
  }
  return 0;
}

}  // namespace

ObjectReader::ObjectReader(ByteView file)
    : Cursor(file, kGcdumpSignature.size()), file_(file), label_size_(label_size_of(file)) {}

bool ObjectReader::accept(Tag tag) {
  if (remaining() == 0 || file_[position()] != static_cast<uint8_t>(tag)) return false;
  skip(1);
  return true;
}

// The length counts UTF-16 units, and each unit is encoded by itself in the manner of UTF-8. That is not UTF-8 where
// there are surrogates, so a UTF-8 decoder would refuse it.
std::string ObjectReader::string() {
  const auto length = read<int32_t>();
  if (length == -1) return {};
  if (length < 0 || !fits(length, 1)) {
    invalidate();
    return {};
  }
  std::vector<uint8_t> units;
  for (int32_t index = 0; index < length; ++index) {
    unsigned unit = u8();
    if (unit >= 0x80) {
      const bool three_bytes = unit >= 0xE0;
      unit = (unit & 0x1F) << 6 | (u8() & 0x3FU);
      if (three_bytes) unit = unit << 6 | (u8() & 0x3FU);
    }
    units.push_back(static_cast<uint8_t>(unit));
    units.push_back(static_cast<uint8_t>(unit >> 8));
  }
  return printable(utf16_to_utf8(units));
}

SerializationType ObjectReader::type_definition() {
  // A type is an object too, and its own type is null.
  if (!(accept(Tag::BeginObject) || accept(Tag::BeginPrivateObject)) || !accept(Tag::NullReference)) invalidate();
  SerializationType type;
  type.version = u32();
  type.minimum_reader_version = u32();
  type.name = string();
  constexpr size_t kLongestName = 256;
  if (!accept(Tag::EndObject) || type.name.size() > kLongestName) invalidate();
  return type;
}

std::optional<SerializationType> ObjectReader::begin_object() {
  if (accept(Tag::NullReference)) return std::nullopt;
  if (!accept(Tag::BeginObject) && !accept(Tag::BeginPrivateObject)) invalidate();
  if (!accept(Tag::ObjectReference)) return type_definition();
  const uint64_t definition = sized(label_size_);
  const size_t next = position();
  seek(definition);
  SerializationType type = type_definition();
  seek(next);
  return type;
}

std::string ObjectReader::end_object() {
  std::string first;
  while (ok() && !accept(Tag::EndObject)) {
    switch (static_cast<Tag>(u8())) {
      case Tag::Byte: skip(1); break;
      case Tag::Int16: skip(2); break;
      case Tag::Int32: skip(4); break;
      case Tag::Int64: skip(8); break;
      case Tag::SkipRegion: skip_region(); break;
      case Tag::String:
        if (std::string text = string(); first.empty()) first = std::move(text);
        break;
      default: invalidate();
    }
  }
  return first;
}

void ObjectReader::skip_region() {
  const uint32_t index = u32();
  Cursor table(file_, Cursor(file_, file_.size() - 2 * label_size_).sized(label_size_));
  const bool listed = index < table.u32();
  const uint64_t end = table.skip(uint64_t{index} * label_size_).sized(label_size_);
  if (!listed || end < position()) invalidate();
  seek(end);
}

ObjectWriter::ObjectWriter() : bytes_(kGcdumpSignature.begin(), kGcdumpSignature.end()) {}

void ObjectWriter::string(std::string_view utf8) {
  const std::u16string units = utf8_to_utf16(printable(utf8));
  std::vector<uint8_t> encoded;
  for (const char16_t unit : units) utf8::unchecked::append(unit, std::back_inserter(encoded));
  put(static_cast<uint32_t>(units.size()));
  append(encoded);
}

void ObjectWriter::begin_object(const SerializationType& type) {
  for (const Tag tag : {Tag::BeginObject, Tag::BeginObject, Tag::NullReference}) put(tag);
  put(type.version);
  put(type.minimum_reader_version);
  string(type.name);
  put(Tag::EndObject);
}

std::vector<uint8_t> ObjectWriter::finish() && {
  put(Tag::EndObject);
  const auto forward_references = static_cast<uint32_t>(bytes_.size());
  put(uint32_t{0});
  const auto trailer = static_cast<uint32_t>(bytes_.size());
  put(forward_references);
  put(trailer);
  return std::move(bytes_);
}

void write_packed(std::vector<uint8_t>& out, int32_t value) {
  int shift = 0;
  while (shift < 28 && (value >> shift < -64 || value >> shift > 63)) shift += 7;
  for (; shift > 0; shift -= 7) out.push_back(static_cast<uint8_t>(value >> shift | 0x80));
  out.push_back(static_cast<uint8_t>(value & 0x7F));
}

}  // namespace heaproot::gcdump
