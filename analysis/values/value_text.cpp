#include "analysis/values/value_text.h"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <numeric>

#include "analysis/values/struct_spellings.h"
#include "base/text.h"
#include "heapgraph/framework/well_known.h"

namespace heaproot {
namespace {

/// Structs within structs.
constexpr int kDeepestSpelling = 6;
/// Of a string inside a struct or an object, when only a line is wanted.
constexpr size_t kInnerCharacters = 40;
constexpr size_t kMostElementsShown = 8;

struct ScalarText {
  bool is_single = false;

  std::string operator()(PointerValue pointer) const { return format_address(pointer.address); }
  std::string operator()(double real) const {
    if (!std::isfinite(real)) return std::get<std::string>(portable(ScalarValue(real)));
    return is_single ? fmt::to_string(static_cast<float>(real)) : fmt::to_string(real);
  }
  std::string operator()(auto whole) const { return fmt::to_string(whole); }
};

// NOLINTBEGIN(misc-no-recursion): kDeepestSpelling bounds it.
class ValueWriter {
 public:
  ValueWriter(ValueReader& reader, Detail detail) : reader_(reader), detail_(detail), room_(detail.characters) {}

  Value read(const Place& place, int depth) {
    using enum ValueType::Kind;
    if (place.type == nullptr) return {.object = place.object};
    if (place.is_null()) return Value::null();
    const KnownSpelling* known = reader_.lore(*place.type).spelling;
    Value value;
    if (place.is(Primitive) || place.is(Enum)) {
      value = number(place);
    } else if (place.is(String)) {
      value = text(place, depth);
    } else if (known != nullptr && depth < kDeepestSpelling) {
      value = spelt(place, *known, depth);
    } else {
      value = composite(place, depth);
    }
    if (value.type == nullptr) value.type = place.type;
    value.object = place.object;
    return value;
  }

 private:
  Value number(const Place& place) {
    const std::optional<uint64_t> bits = reader_.bits(place);
    const std::optional<ScalarValue> scalar = bits ? decode_scalar(place.type->primitive, *bits) : std::nullopt;
    if (!bits || !scalar) return {};
    if (std::string name = enum_text(place.type->constants, *bits); !name.empty())
      return {Value::Kind::Word, std::move(name), scalar};
    if (place.type->primitive == "Char" && !place.is(ValueType::Kind::Enum))
      return {Value::Kind::Word,
              utf16_to_utf8(std::array{static_cast<uint8_t>(*bits), static_cast<uint8_t>(*bits >> 8)}), scalar};
    return {Value::Kind::Scalar, std::visit(ScalarText{place.type->primitive == "Single"}, *scalar), scalar};
  }

  Value text(const Place& place, int depth) {
    const size_t most =
        depth > 0 && detail_.looks_inside ? std::min(kInnerCharacters, detail_.characters) : detail_.characters;
    const std::optional<uint32_t> length = reader_.length(place);
    std::optional<std::string> start =
        length ? reader_.characters(place, std::min<size_t>(*length, most)) : std::nullopt;
    if (!start) return {};
    return {.kind = Value::Kind::Text, .text = std::move(*start), .cut = length > most};
  }

  Value spelt(const Place& place, const KnownSpelling& known, int depth) {
    const auto part = [&](size_t index) {
      return reader_.open(reader_.field_at(place, known.fields[index]).value_or(Slot()));
    };
    switch (known.spelling) {
      case Spelling::Nullable: {
        const std::optional<uint64_t> has_value = reader_.bits(part(0));
        return !has_value ? Value() : *has_value == 0 ? Value::null() : read(part(1), depth + 1);
      }
      case Spelling::Pair: return {Value::Kind::Word, fmt::format("[{}]", fields_text(place, false, depth))};
      case Spelling::Tuple: return {Value::Kind::Word, fmt::format("({})", fields_text(place, false, depth))};
      case Spelling::Guid:
      case Spelling::Decimal: return from_bytes(place, known.spelling);
      default: break;
    }
    const std::optional<uint64_t> bits = reader_.bits(part(0));
    if (!bits) return composite(place, depth);
    const auto number = static_cast<int64_t>(*bits);
    Value value{.kind = Value::Kind::Word, .spelling = known.spelling};
    if (known.spelling == Spelling::DateTime) value.text = date_time_text(*bits);
    if (known.spelling == Spelling::DateOnly) value.text = date_text(number);
    if (known.spelling == Spelling::TimeOnly) value.text = time_of_day_text(*bits);
    if (known.spelling == Spelling::DateTimeOffset)
      value.text = date_time_offset_text(*bits, static_cast<int16_t>(reader_.bits(part(1)).value_or(0)));
    if (known.spelling == Spelling::TimeSpan) {
      value.text = time_span_text(number);
      value.measure = static_cast<double>(number) / kTicksPerSecond;
    }
    return value;
  }

  Value from_bytes(const Place& place, Spelling spelling) {
    SixteenBytes bytes{};
    if (!reader_.memory.read(place.data, bytes)) return {};
    if (spelling == Spelling::Guid) return {.kind = Value::Kind::Word, .text = guid_text(bytes), .spelling = spelling};
    Value value{.kind = Value::Kind::Word, .text = decimal_text(bytes), .spelling = spelling};
    value.measure = std::strtod(value.text.c_str(), nullptr);
    return value;
  }

  Value composite(const Place& place, int depth) {
    const TypeLore& lore = reader_.lore(*place.type);
    const bool is_struct = place.is(ValueType::Kind::Struct);
    Value value{is_struct ? Value::Kind::Word : Value::Kind::Object, lore.short_name};
    const bool shows_parts = is_struct ? depth < kDeepestSpelling : depth == 0 && detail_.looks_inside;
    if (lore.is_delegate) {
      value.text = delegate_text(place, lore);
    } else if (place.is(ValueType::Kind::Array)) {
      value.text = array_text(place, lore, shows_parts);
    } else if (const auto count = shows_parts && !is_struct ? entry_count(place) : std::nullopt) {
      value.text += fmt::format(" (Count = {})", *count);
    } else if (shows_parts && !place.type->fields.empty() && (is_struct || lore.item_rule == nullptr)) {
      value.text += fmt::format(" {{ {} }}", fields_text(place, true, depth));
    }
    return value;
  }

  std::optional<uint32_t> entry_count(const Place& place) const {
    const NodeId node = reader_.heap.graph.node_at(place.object);
    return node == kNoNode ? std::nullopt : reader_.heap.graph.entry_count(node);
  }

  std::string delegate_text(const Place& place, const TypeLore& lore) {
    const ItemStep& list = lore.item_rule->steps.front();
    if (reader_.open(reader_.field(place, list.field).value_or(Slot())).is(ValueType::Kind::Array))
      return fmt::format("{} ({})", lore.short_name,
                         format_count(reader_.bits_at(place, list.bounds[0]).value_or(0), "handler"));
    const std::string& method = reader_.method_of(place);
    return method.empty() ? lore.short_name : method;
  }

  std::string array_text(const Place& place, const TypeLore& lore, bool shows_elements) {
    const uint32_t length = reader_.length(place).value_or(0);
    std::string text = lore.short_name;
    if (const size_t bracket = text.rfind("[]"); bracket != std::string::npos)
      text.insert(bracket + 1, std::to_string(length));
    if (!shows_elements || length == 0 || place.type->element->kind == ValueType::Kind::Reference) return text;
    const auto element = [&](size_t index) { return inner(reader_.element(place, index), 0); };
    return fmt::format("{} {{ {} }}", text, joined(length, std::min<size_t>(length, kMostElementsShown), element));
  }

  std::string fields_text(const Place& place, bool with_names, int depth) {
    const std::vector<ValueType::Field>& fields = place.type->fields;
    const std::vector<std::string>& names = reader_.lore(*place.type).field_names;
    // The runtime lays fields out as it likes. The names of a tuple's and of a pair's are in their order.
    std::vector<size_t> order(fields.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(
        order, {}, [&](size_t index) { return std::tuple(with_names ? "" : names[index], fields[index].row); });
    return joined(fields.size(), fields.size(), [&](size_t position) {
      const size_t index = order[position];
      return (with_names ? names[index] + " = " : "") +
             inner({place.data + fields[index].offset, fields[index].type}, depth);
    });
  }

  std::string inner(Slot slot, int depth) { return literal_of(read(reader_.open(slot), depth + 1)); }

  /// Until there is no room left.
  template <typename Part>
  std::string joined(size_t count, size_t most, Part part) {
    std::string text;
    size_t index = 0;
    for (; index < most && room_ > 0; ++index) {
      const size_t room_before = room_;
      const std::string next = part(index);
      text += (index == 0 ? "" : ", ") + next;
      room_ = room_before - std::min(room_before, next.size() + 2);
    }
    return index == count ? text : text + (index == 0 ? "..." : ", ...");
  }

  ValueReader& reader_;
  Detail detail_;
  size_t room_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

Value read_value(ValueReader& reader, const Place& place, Detail detail) {
  return ValueWriter(reader, detail).read(place, 0);
}

Address target_of_delegate(ValueReader& reader, const Place& delegate) {
  const Address target = reader.target_of(reader.field(delegate, well_known::kDelegateTarget).value_or(Slot()));
  return target == delegate.object ? 0 : target;
}

}  // namespace heaproot
