#include "traces/payload.h"

#include <fmt/format.h>

#include "base/text.h"
#include "traces/encoding.h"

namespace heaproot::traces {
namespace {

/// Far deeper than any real event nests. It lets the readers of a payload recurse.
constexpr size_t kDeepestValue = 32;
/// A payload has at most 64 KB, but arrays of empty structs could yield any number of values.
constexpr size_t kMostValues = 200'000;

class PayloadDecoder {
 public:
  PayloadDecoder(const Event& event, size_t bool32_size)
      : event_(event),
        fields_(event.type->fields),
        bool32_size_(bool32_size),
        cursor_(event.payload),
        numbers_(fields_.size()) {}

  /// Whether the schema and the payload ended together.
  bool run() {
    open_.push_back({.end = fields_.size()});
    size_t decoded = 0;
    size_t kept_tokens = 0;
    while (!open_.empty() && cursor_.ok()) {
      Level& level = open_.back();
      if (open_.size() == 1) {
        decoded = cursor_.position();
        kept_tokens = payload_.tokens.size();
      }
      if (level.next >= level.end && cursor_.position() < level.until) {
        level.next = level.first;
      } else if (level.next >= level.end && level.repeats > 0) {
        --level.repeats;
        level.next = level.first;
      }
      if (level.next >= level.end) {
        if (level.resume != 0) cursor_.seek(level.resume);
        open_.pop_back();
        if (!open_.empty()) payload_.tokens.push_back({"", PayloadToken::Mark::Close});
        continue;
      }
      const size_t position = level.next;
      level.next += size_t{1} + fields_[position].descendants;
      decode(position, std::min(level.next, level.end));
    }
    payload_.tokens.resize(kept_tokens);
    payload_.undecoded = event_.payload.subspan(cursor_.ok() ? std::max(decoded, located_end_) : decoded);
    return cursor_.ok() && payload_.undecoded.empty();
  }

  Payload take() { return std::move(payload_); }

 private:
  using Value = PayloadToken::Value;

  struct Level {
    size_t first = 0;
    size_t next = 0;
    size_t end = 0;
    uint64_t repeats = 0;
    /// For an array that lies elsewhere in the payload: where it ends, and where the next field is.
    size_t until = 0;
    size_t resume = 0;
  };

  void decode(size_t position, size_t end) {
    const Field& field = fields_[position];
    if (open_.size() > kDeepestValue || payload_.tokens.size() > kMostValues) return cursor_.invalidate();
    if (field.type == FieldType::Struct) {
      payload_.tokens.push_back({field.name, PayloadToken::Mark::OpenStruct});
      open_.push_back({position + 1, position + 1, end});
    } else if (field.type != FieldType::Array) {
      payload_.tokens.push_back({field.name, scalar(field, numbers_[position])});
    } else if (position + 1 < end) {
      open_array(field, position + 1, end);
    } else {
      cursor_.invalidate();
    }
  }

  void open_array(const Field& field, size_t element, size_t end) {
    const FieldType type = fields_[element].type;
    uint64_t count = field.length;
    if (field.extent == Extent::EarlierField) count = field.length < numbers_.size() ? numbers_[field.length] : 0;
    if (field.extent == Extent::Prefixed) count = cursor_.u16();
    size_t resume = 0;
    if (field.extent == Extent::Relative || field.extent == Extent::Absolute) {
      const uint32_t location = cursor_.u32();
      resume = cursor_.position();
      cursor_.seek((location & 0xFFFF) + (field.extent == Extent::Relative ? resume : 0));
      count = (location >> 16) / (type == FieldType::Char16 ? 2 : 1);
      located_end_ = std::max(located_end_, std::min(cursor_.position() + (location >> 16), event_.payload.size()));
    }
    if (!cursor_.fits(count, 1)) return cursor_.invalidate();
    if (type == FieldType::RawByte) {
      payload_.tokens.push_back({field.name, format_hex(cursor_.take(count))});
    } else if (type == FieldType::Char8 || type == FieldType::Char16) {
      const std::string text =
          type == FieldType::Char8 ? std::string(as_text(cursor_.take(count))) : utf16_to_utf8(cursor_.take(2 * count));
      PayloadToken& token = payload_.tokens.emplace_back();
      token.name = field.name;
      token.value = text.substr(0, text.find('\0'));
    } else {
      payload_.tokens.push_back({field.name, PayloadToken::Mark::OpenArray});
      open_.push_back(resume != 0 ? Level{element, end, end, 0, cursor_.position() + count, resume}
                                  : Level{element, end, end, count});
      return;
    }
    if (resume != 0) cursor_.seek(resume);
  }

  static Value number(const Field& field, uint64_t value, uint64_t& remembered) {
    remembered = value;
    if (value < field.labels.size()) return std::string(field.labels[value]);
    if (field.hex || field.type == FieldType::Pointer) return format_address(value);
    return value;
  }

  static Value signed_number(int64_t value, uint64_t& remembered) {
    remembered = value;
    return value;
  }

  Value scalar(const Field& field, uint64_t& remembered) {
    switch (field.type) {
      case FieldType::Bool8: return cursor_.u8() != 0;
      case FieldType::Bool32: return cursor_.sized(bool32_size_) != 0;
      case FieldType::Int8: return signed_number(cursor_.read<int8_t>(), remembered);
      case FieldType::Int16: return signed_number(cursor_.read<int16_t>(), remembered);
      case FieldType::Int32: return signed_number(cursor_.read<int32_t>(), remembered);
      case FieldType::Int64: return signed_number(cursor_.read<int64_t>(), remembered);
      case FieldType::RawByte:
      case FieldType::UInt8: return number(field, cursor_.u8(), remembered);
      case FieldType::UInt16: return number(field, cursor_.u16(), remembered);
      case FieldType::UInt32: return number(field, cursor_.u32(), remembered);
      case FieldType::UInt64: return number(field, cursor_.u64(), remembered);
      case FieldType::Size:
      case FieldType::Pointer: return number(field, cursor_.sized(event_.pointer_size), remembered);
      case FieldType::VarUInt: return read_varint(cursor_);
      case FieldType::VarInt: {
        const uint64_t zigzag = read_varint(cursor_);
        return static_cast<int64_t>(zigzag >> 1 ^ (0 - (zigzag & 1)));
      }
      case FieldType::Float: return static_cast<double>(cursor_.read<float>());
      case FieldType::Double: return cursor_.read<double>();
      case FieldType::GuidValue: return format_guid(cursor_.read<Guid>());
      case FieldType::FileTime: return format_file_time(cursor_.u64());
      case FieldType::SystemTime: return read_system_time(cursor_);
      case FieldType::Utf16: return read_utf16(cursor_);
      case FieldType::Utf8: return std::string(cursor_.c_string());
      case FieldType::CountedUtf16: return utf16_to_utf8(cursor_.take(cursor_.u16()));
      case FieldType::CountedUtf8: return std::string(as_text(cursor_.take(cursor_.u16())));
      case FieldType::Char16: return utf16_to_utf8(cursor_.take(2));
      case FieldType::Char8: return std::string(as_text(cursor_.take(1)));
      default: cursor_.invalidate(); return false;
    }
  }

  const Event& event_;
  const Schema& fields_;
  size_t bool32_size_;
  Cursor cursor_;
  /// The latest value of each integer field, for the arrays whose length it is.
  std::vector<uint64_t> numbers_;
  std::vector<Level> open_;
  size_t located_end_ = 0;
  Payload payload_;
};

}  // namespace

Payload decode_payload(const Event& event) {
  PayloadDecoder plain(event, 4);
  if (plain.run() || event.type->built_in) return plain.take();
  // EventSource.Write<T> writes a boolean in one byte, and tells EventPipe that it has four.
  PayloadDecoder narrow(event, 1);
  return narrow.run() ? narrow.take() : plain.take();
}

std::string format_hex(ByteView bytes) { return fmt::format("{:02x}", fmt::join(bytes, "")); }

}  // namespace heaproot::traces
