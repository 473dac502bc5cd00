#include "analysis/heaps/object_values.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/cursor.h"
#include "base/text.h"
#include "heapgraph/framework/primitives.h"
#include "heapgraph/framework/well_known.h"

namespace heaproot {
namespace {

constexpr size_t kCharacterSize = 2;

struct MakePortable {
  PortableValue operator()(PointerValue pointer) const { return format_address(pointer.address); }
  PortableValue operator()(double real) const {
    if (std::isfinite(real)) return real;
    if (std::isnan(real)) return std::string("NaN");
    return std::string(real > 0 ? "Infinity" : "-Infinity");
  }
  PortableValue operator()(auto whole) const { return whole; }
};

}  // namespace

size_t scalar_size(std::string_view type, unsigned pointer_size) {
  const auto* primitive = std::ranges::find(kPrimitives, type, &Primitive::name);
  if (primitive == kPrimitives.end()) return 0;
  return primitive->kind == Primitive::Kind::Pointer ? pointer_size : primitive->size;
}

std::optional<ScalarValue> decode_scalar(std::string_view name, uint64_t bits) {
  const auto* known = std::ranges::find(kPrimitives, name, &Primitive::name);
  if (known == kPrimitives.end()) return std::nullopt;
  const Primitive& type = *known;
  switch (type.kind) {
    case Primitive::Kind::Flag: return bits != 0;
    case Primitive::Kind::Unsigned: return bits;
    case Primitive::Kind::Pointer: return PointerValue{bits};
    case Primitive::Kind::Real:
      return type.size == sizeof(float) ? double{std::bit_cast<float>(static_cast<uint32_t>(bits))}
                                        : std::bit_cast<double>(bits);
    case Primitive::Kind::Signed: break;
  }
  const int unused_bits = 64 - 8 * type.size;
  return static_cast<int64_t>(bits << unused_bits) >> unused_bits;
}

PortableValue portable(const ScalarValue& value) { return std::visit(MakePortable(), value); }

std::optional<uint64_t> ObjectValues::unsigned_at(Address address, size_t size) const {
  std::array<uint8_t, sizeof(uint64_t)> bytes{};
  if (size > bytes.size() || memory_.read(address, ByteBuffer(bytes).first(size)) != size) return std::nullopt;
  return load<uint64_t>(bytes.data());
}

std::optional<ScalarValue> ObjectValues::scalar(Address address, std::string_view type) const {
  const auto bits = unsigned_at(address, scalar_size(type, graph_.pointer_size));
  return bits ? decode_scalar(type, *bits) : std::nullopt;
}

std::optional<ScalarValue> ObjectValues::field(NodeId node, const ValueField& field) const {
  return scalar(graph_.address_of(node) + field.offset, field.type);
}

std::optional<ObjectContents> ObjectValues::contents(NodeId node, size_t most_characters, size_t most_elements) const {
  const TypeInfo& type = graph_.type_of(node);
  if (type.element_size == 0) return std::nullopt;
  const Address object = graph_.address_of(node);
  const std::optional<uint64_t> length = unsigned_at(object + graph_.pointer_size, sizeof(uint32_t));
  if (!length) return std::nullopt;
  const auto count = static_cast<size_t>(*length);
  // The size counts a header that lies before the object, and for a string a terminator.
  const Address first = object + type.base_size - graph_.pointer_size - (type.is_array ? 0 : kCharacterSize);
  if (!type.is_array || type.name == well_known::kCharArray) {
    std::vector<uint8_t> bytes(kCharacterSize * std::min(count, most_characters));
    if (memory_.read(first, bytes) != bytes.size()) return std::nullopt;
    return ObjectContents{utf16_to_utf8(bytes), count > most_characters};
  }
  if (!type.name.starts_with(well_known::kSystemNamespace) || !type.links.empty()) return std::nullopt;
  const std::string_view unqualified = std::string_view(type.name).substr(well_known::kSystemNamespace.size());
  const std::string_view element_type = unqualified.substr(0, unqualified.find('['));
  std::vector<ScalarValue> elements;
  for (size_t index = 0; index < std::min(count, most_elements); ++index) {
    const std::optional<ScalarValue> element = scalar(first + index * type.element_size, element_type);
    if (!element) return std::nullopt;
    elements.push_back(*element);
  }
  return ObjectContents{std::move(elements), count > most_elements};
}

}  // namespace heaproot
