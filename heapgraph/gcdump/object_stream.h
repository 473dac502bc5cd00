// FastSerialization, the stream of tagged objects that a .gcdump is written in. It knows nothing of heaps.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/cursor.h"

namespace heaproot::gcdump {

enum class Tag : uint8_t {
  NullReference = 1,
  ObjectReference = 2,
  BeginObject = 4,
  BeginPrivateObject = 5,
  EndObject = 6,
  Byte = 8,
  Int16 = 9,
  Int32 = 10,
  Int64 = 11,
  SkipRegion = 12,
  String = 13,
};

struct SerializationType {
  std::string name;
  uint32_t version = 0;
  uint32_t minimum_reader_version = 0;
};

/// Whatever makes no sense fails the cursor, as a read past the end does.
class ObjectReader : public Cursor {
 public:
  /// Starts after the signature.
  explicit ObjectReader(ByteView file);

  /// Whether the file ends as a whole one does.
  bool has_trailer() const { return label_size_ != 0; }

  /// Consumes the tag if it is next.
  bool accept(Tag tag);
  /// Null is empty.
  std::string string();
  /// Nothing for a null reference.
  std::optional<SerializationType> begin_object();
  /// Passes over the tagged values that are left, and returns the first string among them.
  std::string end_object();
  /// Goes to where the forward reference that is next points.
  void skip_region();

 private:
  SerializationType type_definition();

  ByteView file_;
  /// A StreamLabel is a position in the file, of 4 or 8 bytes. Only the trailer tells which.
  size_t label_size_ = 0;
};

/// Writes labels of 4 bytes, which every tool reads.
class ObjectWriter {
 public:
  ObjectWriter();

  template <typename T>
  void put(T value) {
    bytes_.resize(bytes_.size() + sizeof value);
    std::memcpy(bytes_.data() + bytes_.size() - sizeof value, &value, sizeof value);
  }
  void append(ByteView bytes) { bytes_.insert(bytes_.end(), bytes.begin(), bytes.end()); }
  void string(std::string_view utf8);
  void begin_object(const SerializationType& type);
  /// Adds the trailer.
  std::vector<uint8_t> finish() &&;

 private:
  std::vector<uint8_t> bytes_;
};

/// The integers of node records: signed, 7 bits to a byte, the highest first.
inline int32_t read_packed(Cursor& cursor) {
  uint8_t byte = cursor.u8();
  uint32_t value = (byte & 0x3FU) - (byte & 0x40U);
  for (int length = 1; (byte & 0x80) != 0; ++length) {
    if (length == 5) cursor.invalidate();
    byte = cursor.u8();
    value = value << 7 | (byte & 0x7FU);
  }
  return static_cast<int32_t>(value);
}

void write_packed(std::vector<uint8_t>& out, int32_t value);

}  // namespace heaproot::gcdump
