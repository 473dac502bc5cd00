#include "traces/nettrace/event_metadata.h"

#include "traces/encoding.h"
#include "traces/runtime_events.h"
#include "traces/schema_notation.h"

namespace heaproot::traces {
namespace {

/// The three ways in which fields have been listed. The first puts a name after its type, and has no arrays.
enum class FieldListing : uint8_t { First, Second, Version6 };

constexpr uint32_t kFixedArrayCode = 22;
constexpr uint32_t kRelativeArrayCode = 24;
constexpr uint32_t kAbsoluteArrayCode = 25;

/// The codes are System.TypeCode's, and more.
FieldType type_of_code(uint32_t code, FieldListing listing) {
  using enum FieldType;
  constexpr uint32_t kDateTime = 16;
  constexpr std::array kTypes = {Unknown, Struct, Unknown, Bool32,  Char16, Int8,   UInt8,   Int16,    UInt16,
                                 Int32,   UInt32, Int64,   UInt64,  Float,  Double, Unknown, FileTime, GuidValue,
                                 Utf16,   Array,  VarInt,  VarUInt, Array,  Char8,  Array,   Array,    Bool8};
  if (code == kDateTime && listing == FieldListing::Version6) return SystemTime;
  return code < kTypes.size() ? kTypes[code] : Unknown;
}

class FieldListReader {
 public:
  FieldListReader(Cursor& cursor, FieldListing listing) : cursor_(cursor), listing_(listing) {}

  Schema read() {
    open_.push_back({.children_left = read_count()});
    while (cursor_.ok() && (open_.size() > 1 || open_.back().children_left > 0))
      open_.back().children_left > 0 ? begin_field() : end_field();
    return cursor_.ok() ? std::move(schema_) : Schema();
  }

 private:
  struct OpenField {
    size_t position = 0;
    uint32_t children_left = 0;
    /// An array's element has neither a name nor a size.
    bool is_element = false;
    size_t end = 0;
  };

  uint32_t read_count() { return listing_ == FieldListing::Version6 ? cursor_.u16() : cursor_.u32(); }

  void begin_field() {
    --open_.back().children_left;
    const bool is_element = open_.size() > 1 && schema_[open_.back().position].type == FieldType::Array;
    OpenField open{.position = schema_.size(), .is_element = is_element, .end = cursor_.position()};
    Field& field = schema_.emplace_back();
    if (!is_element && listing_ == FieldListing::Second) {
      open.end += cursor_.u32();
      field.name = read_utf16(cursor_);
    } else if (!is_element && listing_ == FieldListing::Version6) {
      open.end += 2 + cursor_.u16();
      field.name = read_counted_text(cursor_);
    }
    const uint32_t code = listing_ == FieldListing::Version6 ? cursor_.u8() : cursor_.u32();
    field.type = type_of_code(code, listing_);
    if (field.type == FieldType::Array && listing_ == FieldListing::First) field.type = FieldType::Unknown;
    if (code == kFixedArrayCode) field.extent = Extent::Fixed;
    if (code == kRelativeArrayCode) field.extent = Extent::Relative;
    if (code == kAbsoluteArrayCode) field.extent = Extent::Absolute;
    if (field.type == FieldType::Struct) open.children_left = read_count();
    if (field.type == FieldType::Array) open.children_left = 1;
    open_.push_back(open);
  }

  void end_field() {
    const OpenField open = open_.back();
    open_.pop_back();
    close_field(schema_, open.position);
    Field& field = schema_[open.position];
    if (field.extent == Extent::Fixed) field.length = cursor_.u16();
    if (listing_ == FieldListing::First) {
      field.name = read_utf16(cursor_);
    } else if (!open.is_element && open.end > cursor_.position()) {
      cursor_.seek(open.end);
    }
  }

  Cursor& cursor_;
  FieldListing listing_;
  Schema schema_;
  std::vector<OpenField> open_;
};

struct Naming {
  std::string task;
  uint8_t opcode = 0;
};

std::optional<Naming> read_old_description(Cursor& cursor, EventMetadata& metadata) {
  enum Tag : uint8_t { OpcodeTag = 1, FieldsTag };
  EventType& type = metadata.type;
  metadata.number = cursor.u32();
  type.provider = read_utf16(cursor);
  type.id = cursor.u32();
  Naming naming{read_utf16(cursor)};
  type.version = cursor.skip(8).u32();
  if (!cursor.skip(4).ok()) return std::nullopt;
  type.fields = FieldListReader(cursor, FieldListing::First).read();
  while (cursor.remaining() > 0) {
    const uint32_t size = cursor.u32();
    const uint8_t tag = cursor.u8();
    Cursor content(cursor.take(size));
    if (tag == OpcodeTag) naming.opcode = content.u8();
    if (tag == FieldsTag) type.fields = FieldListReader(content, FieldListing::Second).read();
  }
  return naming;
}

std::optional<Naming> read_new_description(Cursor& cursor, EventMetadata& metadata) {
  enum Extra : uint8_t { OpcodeOf = 1, Keywords = 3, Message, Description, KeyValue, ProviderGuid, Level, Version };
  EventType& type = metadata.type;
  metadata.number = static_cast<uint32_t>(read_varint(cursor));
  type.provider = read_counted_text(cursor);
  type.id = static_cast<uint32_t>(read_varint(cursor));
  Naming naming{std::string(read_counted_text(cursor))};
  if (!cursor.ok()) return std::nullopt;
  type.fields = FieldListReader(cursor, FieldListing::Version6).read();
  for (Cursor extras(cursor.take(cursor.u16())); extras.remaining() > 0;) {
    switch (extras.u8()) {
      case OpcodeOf: naming.opcode = extras.u8(); break;
      case Version: type.version = extras.u8(); break;
      case Level: extras.skip(1); break;
      case Keywords: extras.skip(8); break;
      case ProviderGuid: extras.skip(sizeof(Guid)); break;
      case KeyValue: read_counted_text(extras); [[fallthrough]];
      case Message:
      case Description: read_counted_text(extras); break;
      default: extras.invalidate();
    }
  }
  return naming;
}

/// EventSource.Write<T> wraps its fields in a struct without a name.
void unwrap_fields(Schema& fields) {
  if (!fields.empty() && fields[0].type == FieldType::Struct && fields[0].name.empty() &&
      fields[0].descendants + 1 == fields.size()) {
    fields.erase(fields.begin());
  }
}

}  // namespace

std::optional<EventMetadata> read_event_metadata(ByteView description, bool is_version_6, TypeOverrides overrides) {
  Cursor cursor(description);
  EventMetadata metadata;
  const auto naming = is_version_6 ? read_new_description(cursor, metadata) : read_old_description(cursor, metadata);
  if (!naming) return std::nullopt;
  if (overrides.version) metadata.type.version = *overrides.version;
  if (!describe_runtime_event(metadata.type)) {
    metadata.type.set_name(naming->task, overrides.opcode.value_or(naming->opcode));
    unwrap_fields(metadata.type.fields);
  }
  return metadata;
}

}  // namespace heaproot::traces
