#include "dumpreader/clr/field_types.h"

#include <fmt/core.h>

#include "dumpreader/clr/modules.h"

namespace heaproot {
namespace {

constexpr int kDeepestKey = 16;
constexpr size_t kLongestKey = 4096;
constexpr std::string_view kReferenceKey = "ref";

ElementType read_element_type(Cursor& signature) {
  auto type = static_cast<ElementType>(signature.u8());
  while (type == ElementType::RequiredModifier || type == ElementType::OptionalModifier) {
    read_compressed(signature);
    type = static_cast<ElementType>(signature.u8());
  }
  return type;
}

std::string read_definition(Cursor& signature, const Metadata& metadata) {
  const uint32_t token = read_compressed(signature);
  const auto table = (token & 3) == 0 ? Metadata::kTypeDef : Metadata::kTypeRef;
  return definition_name(metadata, table, token >> 2).value_or("?");
}

void skip_array_shape(Cursor& signature) {
  read_compressed(signature);
  for (int list = 0; list < 2; ++list) {
    for (uint32_t left = read_compressed(signature); left > 0 && signature.ok(); --left) read_compressed(signature);
  }
}

}  // namespace

// NOLINTBEGIN(misc-no-recursion): kDeepestKey bounds it.
std::string FieldTypes::layout_key(Address handle, int depth) {
  const auto type = types_.read(handle);
  if (!type || depth > kDeepestKey) return "?";
  if (!type->is_value_type()) return std::string(kReferenceKey);
  const Assembly& assembly = names_.assembly_of(*type);
  if (!assembly.metadata) return "?";
  std::string key = definition_name(*assembly.metadata, Metadata::kTypeDef, type->type_def_row).value_or("?");
  for (const Address argument : types_.generic_arguments(*type)) {
    // Giving up at once keeps a damaged type that is its own argument from costing exponential time.
    const std::string inner = layout_key(argument, depth + 1);
    if (inner == "?" || key.size() + inner.size() > kLongestKey) return "?";
    key.append("[").append(inner).append("]");
  }
  return key;
}

std::string FieldTypes::layout_key(Cursor& signature, const Metadata& metadata, const std::vector<Address>& arguments,
                                   int depth) {
  const ElementType type = read_element_type(signature);
  if (!primitive_name(type).empty()) return fmt::format("System.{}", primitive_name(type));
  if (depth > kDeepestKey) signature.invalidate();
  if (!signature.ok()) return "?";
  switch (type) {
    case ElementType::ValueType: return read_definition(signature, metadata);
    case ElementType::TypeVariable: {
      const uint32_t index = read_compressed(signature);
      return index < arguments.size() ? layout_key(arguments[index], depth + 1) : "?";
    }
    case ElementType::GenericInstance: {
      const bool is_struct = read_element_type(signature) == ElementType::ValueType;
      std::string key = read_definition(signature, metadata);
      for (uint32_t left = read_compressed(signature); left > 0 && signature.ok(); --left) {
        key += "[" + layout_key(signature, metadata, arguments, depth + 1) + "]";
      }
      return is_struct ? key : std::string(kReferenceKey);
    }
    case ElementType::Class: read_compressed(signature); break;
    case ElementType::Vector:
    case ElementType::Pointer: layout_key(signature, metadata, arguments, depth + 1); break;
    case ElementType::Array:
      layout_key(signature, metadata, arguments, depth + 1);
      skip_array_shape(signature);
      break;
    case ElementType::String:
    case ElementType::Object: break;
    default: signature.invalidate();
  }
  return std::string(kReferenceKey);
}
// NOLINTEND(misc-no-recursion)

Address FieldTypes::of(const MethodTable& owner, uint32_t field_row) {
  const Assembly& assembly = names_.assembly_of(owner);
  if (!assembly.metadata) return 0;
  Cursor signature(assembly.metadata->field_signature(field_row), 1);
  const std::vector<Address> arguments = types_.generic_arguments(owner);
  if (Cursor peek = signature; read_element_type(peek) == ElementType::TypeVariable) {
    const uint32_t index = read_compressed(peek);
    return index < arguments.size() ? arguments[index] : 0;
  }
  const std::string key = layout_key(signature, *assembly.metadata, arguments, 0);
  if (!signature.ok() || key.find('?') != std::string::npos) return 0;

  if (structs_.empty()) {
    for (const Address module : modules_) {
      for (const Address handle : read_loaded_types(types_.memory(), types_.layout(), module)) {
        const auto type = types_.read(handle);
        if (type && type->is_value_type()) structs_.emplace(layout_key(handle, 0), handle);
      }
    }
  }
  // Assemblies may each have an internal struct of one name, so the owner's own comes first. Then the shared
  // instantiation, which does not depend on what else happens to be loaded.
  Address best = 0;
  std::pair<bool, bool> best_rank;
  const auto [first, last] = structs_.equal_range(key);
  for (auto candidate = first; candidate != last; ++candidate) {
    const auto type = types_.read(candidate->second);
    if (!type) continue;
    const std::pair rank(&names_.assembly_of(*type) == &assembly, type->canonical == type->address);
    if (best == 0 || rank > best_rank) std::tie(best, best_rank) = std::pair(type->address, rank);
  }
  return best;
}

}  // namespace heaproot
