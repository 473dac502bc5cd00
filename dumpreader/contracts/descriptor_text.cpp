// Reads a descriptor's JSON. An entry is a value, or a list of a value and its type. A value is a number, a number in a
// string, or a list of one index into the descriptor's pointers.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <charconv>

#include "dumpreader/contracts/descriptor.h"

namespace heaproot {
namespace {

using DescriptorJson = nlohmann::json;

const DescriptorJson& without_type(const DescriptorJson& entry) {
  return entry.is_array() && entry.size() == 2 ? entry[0] : entry;
}

std::optional<uint64_t> number_in(const DescriptorJson& value) {
  if (value.is_number_unsigned()) return value.get<uint64_t>();
  if (!value.is_string()) return std::nullopt;
  std::string_view text = value.get_ref<const std::string&>();
  const bool is_hex = text.starts_with("0x");
  if (is_hex) text.remove_prefix(2);
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, is_hex ? 16 : 10);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

MaybeAddress pointer_in(const DescriptorJson& value, std::span<const Address> pointers) {
  const auto index = value.is_array() && value.size() == 1 ? number_in(value[0]) : std::nullopt;
  return index && *index < pointers.size() ? MaybeAddress(pointers[*index]) : std::nullopt;
}

const DescriptorJson::object_t& members_of(const DescriptorJson& parent, const std::string& name) {
  static const DescriptorJson::object_t kNone;
  const auto found = parent.find(name);
  return found != parent.end() && found->is_object() ? found->get_ref<const DescriptorJson::object_t&>() : kNone;
}

void add_global(const std::string& name, const DescriptorJson& entry, std::span<const Address> pointers,
                ContractDescriptor& descriptor) {
  const DescriptorJson& value = without_type(entry);
  const bool is_text = &value != &entry && entry[1] == "string";
  if (const MaybeAddress address = pointer_in(value, pointers)) {
    descriptor.variables[name] = *address;
  } else if (const auto number = is_text ? std::nullopt : number_in(value)) {
    descriptor.numbers[name] = *number;
  } else if (value.is_string()) {
    descriptor.strings[name] = value.get<std::string>();
  }
}

}  // namespace

void ContractDescriptor::merge(ContractDescriptor other) {
  contracts.merge(other.contracts);
  numbers.merge(other.numbers);
  variables.merge(other.variables);
  strings.merge(other.strings);
}

std::optional<ContractDescriptor> parse_descriptor(std::string_view text, std::span<const Address> pointers) {
  if (text.size() > kLargestDescriptor) return std::nullopt;
  const DescriptorJson json =
      DescriptorJson::parse(text, nullptr, /*allow_exceptions=*/false, /*ignore_comments=*/true);
  // Any other baseline would be offsets that are published elsewhere.
  if (!json.is_object() || !json.contains("baseline") || json["baseline"] != "empty") return std::nullopt;
  ContractDescriptor descriptor;
  for (const auto& [name, version] : members_of(json, "contracts")) {
    if (version.is_structured()) return std::nullopt;
    descriptor.contracts[name] = version.is_string() ? version.get<std::string>() : version.dump();
  }
  for (const auto& [type, ignored] : members_of(json, "types")) {
    for (const auto& [field, entry] : members_of(json["types"], type)) {
      if (const auto number = number_in(without_type(entry)))
        descriptor.numbers[field == "!" ? fmt::format("sizeof({})", type) : fmt::format("{}.{}", type, field)] =
            *number;
    }
  }
  for (const auto& [name, entry] : members_of(json, "globals")) add_global(name, entry, pointers, descriptor);
  for (const auto& [name, entry] : members_of(json, "subDescriptors"))
    descriptor.parts[name] = pointer_in(without_type(entry), pointers).value_or(0);
  return descriptor;
}

}  // namespace heaproot
