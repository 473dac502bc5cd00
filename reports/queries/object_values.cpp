#include "reports/queries/object_values.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/cursor.h"
#include "base/text.h"

namespace heaproot {
namespace {

template <typename T>
Json read_as(const AddressSpace& memory, Address address) {
  std::array<uint8_t, sizeof(T)> bytes{};
  if (memory.read(address, bytes) != bytes.size()) return nullptr;
  const T value = load<T>(bytes.data());
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) return "NaN";
    if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
  }
  return value;
}

}  // namespace

Json ObjectValues::number(Address address, std::string_view type) const {
  using Reader = Json (*)(const AddressSpace&, Address);
  constexpr std::array<std::pair<std::string_view, Reader>, 11> kReaders = {{{"Byte", read_as<uint8_t>},
                                                                             {"SByte", read_as<int8_t>},
                                                                             {"Char", read_as<uint16_t>},
                                                                             {"Int16", read_as<int16_t>},
                                                                             {"UInt16", read_as<uint16_t>},
                                                                             {"Int32", read_as<int32_t>},
                                                                             {"UInt32", read_as<uint32_t>},
                                                                             {"Int64", read_as<int64_t>},
                                                                             {"UInt64", read_as<uint64_t>},
                                                                             {"Single", read_as<float>},
                                                                             {"Double", read_as<double>}}};
  for (const auto& [name, read] : kReaders) {
    if (name == type) return read(memory_, address);
  }
  if (type == "Boolean") {
    const Json byte = read_as<uint8_t>(memory_, address);
    return byte.is_null() ? byte : Json(byte != 0);
  }
  if (type != "IntPtr" && type != "UIntPtr" && type != "pointer") return nullptr;
  const Json word =
      graph_.pointer_size == 8 ? read_as<uint64_t>(memory_, address) : read_as<uint32_t>(memory_, address);
  return word.is_null() ? word : Json(format_address(word.get<Address>()));
}

Json ObjectValues::field(NodeId node, const ValueField& field) const {
  return number(graph_.address_of(node) + field.offset, field.type);
}

Json ObjectValues::contents(NodeId node, size_t most_characters, size_t most_elements, bool& cut) const {
  const TypeInfo& type = graph_.type_of(node);
  const Address object = graph_.address_of(node);
  const Json length = read_as<uint32_t>(memory_, object + graph_.pointer_size);
  if (type.element_size == 0 || length.is_null()) return nullptr;
  const auto count = length.get<size_t>();
  // The size counts a header that lies before the object, and for a string a terminator.
  const Address first = object + type.base_size - graph_.pointer_size - (type.is_array ? 0 : 2);
  if (!type.is_array || type.name == "System.Char[]") {
    std::vector<uint8_t> bytes(2 * std::min(count, most_characters));
    cut = count > most_characters;
    return memory_.read(first, bytes) == bytes.size() ? Json(utf16_to_utf8(bytes)) : Json();
  }
  constexpr std::string_view kSystem = "System.";
  if (!type.name.starts_with(kSystem) || !type.links.empty()) return nullptr;
  const std::string element = type.name.substr(kSystem.size(), type.name.find('[') - kSystem.size());
  Json elements = Json::array();
  for (size_t index = 0; index < std::min(count, most_elements); ++index) {
    if (elements.emplace_back(number(first + index * type.element_size, element)).is_null()) return nullptr;
  }
  cut = count > most_elements;
  return elements;
}

}  // namespace heaproot
