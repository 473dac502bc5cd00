#include "traces/etl/etw_schemas.h"

#include <algorithm>
#include <charconv>

#include "traces/encoding.h"
#include "traces/schema_notation.h"

namespace heaproot::traces {
namespace {

struct InType {
  std::string_view name;
  FieldType type;
};

/// By TDH_INTYPE's number, which TraceLogging shares, and with the names that manifests use.
constexpr std::array<InType, 26> kInTypes = {{{"", FieldType::Unknown},
                                              {"UnicodeString", FieldType::Utf16},
                                              {"AnsiString", FieldType::Utf8},
                                              {"Int8", FieldType::Int8},
                                              {"UInt8", FieldType::UInt8},
                                              {"Int16", FieldType::Int16},
                                              {"UInt16", FieldType::UInt16},
                                              {"Int32", FieldType::Int32},
                                              {"UInt32", FieldType::UInt32},
                                              {"Int64", FieldType::Int64},
                                              {"UInt64", FieldType::UInt64},
                                              {"Float", FieldType::Float},
                                              {"Double", FieldType::Double},
                                              {"Boolean", FieldType::Bool32},
                                              {"Binary", FieldType::RawByte},
                                              {"GUID", FieldType::GuidValue},
                                              {"Pointer", FieldType::Pointer},
                                              {"FILETIME", FieldType::FileTime},
                                              {"SYSTEMTIME", FieldType::SystemTime},
                                              {"SID", FieldType::Unknown},
                                              {"HexInt32", FieldType::UInt32},
                                              {"HexInt64", FieldType::UInt64},
                                              {"CountedUnicodeString", FieldType::CountedUtf16},
                                              {"CountedAnsiString", FieldType::CountedUtf8},
                                              {"", FieldType::Struct},
                                              {"CountedBinary", FieldType::RawByte}}};

Field field_of_in_type(std::string name, size_t in_type) {
  const InType& known = kInTypes[in_type < kInTypes.size() ? in_type : 0];
  return {.name = std::move(name), .type = known.type, .hex = known.name.starts_with("Hex")};
}

/// For a field that is given a length, and thus has no terminator.
void make_element(Field& field) {
  if (field.type == FieldType::Utf16) field.type = FieldType::Char16;
  if (field.type == FieldType::Utf8) field.type = FieldType::Char8;
}

void skip_tags(Cursor& cursor) {
  while (cursor.u8() >= 0x80) continue;
}

/// Appends the field, after the arrays that it is an element of. Returns how many members follow it.
uint32_t read_tracelogging_field(Cursor& cursor, Schema& schema) {
  enum Shape : uint8_t { FixedCount = 0x20, VariableCount = 0x40, Custom = 0x60 };
  constexpr uint8_t kOutBoolean = 3;
  constexpr uint8_t kOutHex = 4;
  const std::string name(cursor.c_string());
  const uint8_t in = cursor.u8();
  const uint8_t out = in >= 0x80 ? cursor.u8() : 0;
  if (out >= 0x80) skip_tags(cursor);
  const uint8_t format = out & 0x7F;
  Field field = field_of_in_type(name, in & 0x1F);
  switch (in & Custom) {
    case FixedCount:
      schema.push_back({.name = name, .type = FieldType::Array, .extent = Extent::Fixed, .length = cursor.u16()});
      break;
    case VariableCount: schema.push_back({.name = name, .type = FieldType::Array}); break;
    case Custom:
      cursor.skip(cursor.u16());
      field.type = FieldType::RawByte;
      break;
    default: break;
  }
  if (field.type == FieldType::RawByte) schema.push_back({.name = name, .type = FieldType::Array});
  if (field.type == FieldType::UInt8 && format == kOutBoolean) field.type = FieldType::Bool8;
  field.hex = field.hex || format == kOutHex;
  return schema.emplace_back(std::move(field)).type == FieldType::Struct ? format : 0;
}

/// Empty if the element has none. EventSource quotes with ", and its names need no escapes.
std::string_view attribute(std::string_view element, std::string_view name) {
  const std::string key = ' ' + std::string(name) + "=\"";
  const size_t start = element.find(key);
  if (start == std::string_view::npos) return {};
  element.remove_prefix(start + key.size());
  return element.substr(0, element.find('"'));
}

uint32_t number_attribute(std::string_view element, std::string_view name) {
  const std::string_view text = attribute(element, name);
  uint32_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

void add_manifest_field(std::string_view element, Schema& schema) {
  std::string_view in_type = attribute(element, "inType");
  in_type.remove_prefix(in_type.find(':') + 1);
  Field field = field_of_in_type(std::string(attribute(element, "name")),
                                 std::ranges::find(kInTypes, in_type, &InType::name) - kInTypes.begin());
  if (const std::string_view length = attribute(element, "length"); !length.empty()) {
    add_array_field(schema, field.name, length);
    make_element(field);
  } else if (const std::string_view count = attribute(element, "count"); !count.empty()) {
    add_array_field(schema, field.name, count);
  }
  schema.push_back(std::move(field));
}

/// `opcode` is a name. Those that Windows defines start with "win:".
void name_by_opcode(EventType& type, std::string_view task, std::string_view opcode) {
  opcode.remove_prefix(opcode.find(':') + 1);
  if (opcode == "Start") type.opcode = Opcode::Start;
  if (opcode == "Stop") type.opcode = Opcode::Stop;
  type.name = task.empty() ? "EventID(" + std::to_string(type.id) + ')' : std::string(task);
  if (!opcode.empty() && opcode != "Info") type.name += '/' + std::string(opcode);
}

std::string text_in_info(ByteView info, uint32_t offset) {
  Cursor cursor(info, offset);
  const std::string text = offset == 0 ? "" : read_utf16(cursor);
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// From an EVENT_PROPERTY_INFO. `positions` maps the earlier properties to their fields.
void add_property(Cursor property, ByteView info, const std::vector<uint32_t>& positions, Schema& schema) {
  enum Flag : uint8_t { IsStruct = 1, LengthInField = 2, CountInField = 4 };
  const uint32_t flags = property.u32();
  const std::string name = text_in_info(info, property.u32());
  Field field = field_of_in_type(name, (flags & IsStruct) != 0 ? 0 : property.u16());
  const uint16_t count = property.seek(16).u16();
  const uint16_t length = property.u16();
  const bool is_sized =
      field.type == FieldType::RawByte || field.type == FieldType::Utf16 || field.type == FieldType::Utf8;
  const bool has_length = is_sized && (length > 0 || (flags & LengthInField) != 0);
  if (has_length || count > 1 || (flags & CountInField) != 0) {
    Field array{name, FieldType::Array, 1, Extent::Fixed, has_length ? length : count};
    if ((flags & (has_length ? LengthInField : CountInField)) != 0) {
      if (array.length >= positions.size()) array.type = FieldType::Unknown;
      array.extent = Extent::EarlierField;
      array.length = array.length < positions.size() ? positions[array.length] : 0;
    }
    schema.push_back(std::move(array));
  }
  if (has_length) make_element(field);
  schema.push_back(std::move(field));
}

}  // namespace

void describe_by_tracelogging(ByteView schema, uint8_t opcode, EventType& type) {
  struct Open {
    /// The field's arrays, and the field itself.
    size_t first;
    size_t last;
    uint32_t members_left;
  };
  Cursor cursor(schema, 2);
  skip_tags(cursor);
  type.set_name(cursor.c_string(), opcode);
  std::vector<Open> open;
  while (cursor.remaining() > 0) {
    if (!open.empty()) --open.back().members_left;
    const size_t first = type.fields.size();
    const uint32_t members = read_tracelogging_field(cursor, type.fields);
    open.push_back({first, type.fields.size() - 1, members});
    for (; !open.empty() && open.back().members_left == 0; open.pop_back()) {
      for (size_t position = open.back().first; position <= open.back().last; ++position)
        close_field(type.fields, position);
    }
  }
  if (!cursor.ok() || !open.empty()) type.fields.clear();
}

std::vector<EventType> describe_by_manifest(std::string_view xml) {
  std::string_view provider;
  std::map<std::string_view, Schema> templates;
  std::vector<std::string_view> events;
  Schema* current = nullptr;
  for (size_t start = xml.find('<'); start != std::string_view::npos;) {
    const size_t next = xml.find('<', start + 1);
    const std::string_view element = xml.substr(start, next - start);
    if (element.starts_with("<provider ")) provider = attribute(element, "name");
    if (element.starts_with("<event ")) events.push_back(element);
    if (element.starts_with("<template ")) current = &templates[attribute(element, "tid")];
    if (element.starts_with("<data ") && current != nullptr) add_manifest_field(element, *current);
    if (element.starts_with("<struct ") && current != nullptr) current->emplace_back();
    start = next;
  }
  std::vector<EventType> types;
  for (const std::string_view element : events) {
    EventType& type = types.emplace_back(EventType{.provider = std::string(provider),
                                                   .id = number_attribute(element, "value"),
                                                   .version = number_attribute(element, "version"),
                                                   .fields = templates[attribute(element, "template")]});
    const std::string_view task = attribute(element, "task");
    name_by_opcode(type, task.empty() ? attribute(element, "symbol") : task, attribute(element, "opcode"));
  }
  return types;
}

std::optional<EventInfo> describe_by_event_info(ByteView info) {
  constexpr uint32_t kFromManifest = 0;
  constexpr size_t kPropertySize = 24;
  Cursor cursor(info);
  EventInfo described{cursor.read<Guid>()};
  EventType& type = described.type;
  type.id = cursor.seek(32).u16();
  type.version = cursor.u8();
  if (cursor.seek(48).u32() != kFromManifest) return std::nullopt;
  type.provider = text_in_info(info, cursor.u32());
  const std::string task = text_in_info(info, cursor.seek(68).u32());
  name_by_opcode(type, task, text_in_info(info, cursor.u32()));
  const uint32_t properties = cursor.seek(104).u32();
  if (!cursor.skip(4).fits(properties, kPropertySize)) return std::nullopt;
  std::vector<uint32_t> positions;
  for (uint32_t index = 0; index < properties; ++index) {
    add_property(Cursor(cursor.take(kPropertySize)), info, positions, type.fields);
    positions.push_back(static_cast<uint32_t>(type.fields.size() - 1));
  }
  return described;
}

}  // namespace heaproot::traces
