// A FieldDesc says that a field is a struct, but not which. Its signature does, in terms of metadata; the matching
// MethodTable is found by a "layout key": the struct's name and its arguments, with every reference type written
// alike, since instantiations that differ only in those share a layout.
#include "dumpreader/clr/fields.h"

#include <fmt/core.h>

#include <algorithm>

#include "dumpreader/clr/modules.h"

namespace heaproot {
namespace {

constexpr int kDeepestStruct = 16;
constexpr size_t kLongestInheritance = 256;
constexpr size_t kMostFields = 0xFFFF;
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

std::string Fields::name_of(const MethodTable& type, const FieldDesc& field) {
  const Assembly& assembly = names_.assembly_of(type);
  if (const auto name = assembly.metadata ? assembly.metadata->field_name(field.row) : std::nullopt) {
    return std::string(*name);
  }
  assemblies_.note_missing_name(assembly);
  return fmt::format("{:#010x}", 0x04000000 | field.row);
}

bool Fields::is_readonly(const MethodTable& type, const FieldDesc& field) {
  const Assembly& assembly = names_.assembly_of(type);
  return assembly.metadata && assembly.metadata->is_readonly_field(field.row);
}

const InstanceField* Fields::find(Address method_table, std::string_view path) {
  const std::vector<InstanceField>& fields = of(method_table);
  const auto found = std::ranges::find(fields, path, &InstanceField::path);
  return found == fields.end() ? nullptr : &*found;
}

// NOLINTBEGIN(misc-no-recursion): kDeepestStruct bounds it.
const std::vector<InstanceField>& Fields::cached(Address method_table, int depth) {
  // It stays empty meanwhile, so a damaged struct that contains itself is not spread into itself.
  if (const auto [known, fresh] = fields_.try_emplace(method_table); !fresh) return known->second;
  std::vector<InstanceField> fields;
  auto type = types_.read(method_table);
  std::vector<Address> lineage;
  for (; type && lineage.size() < kLongestInheritance && std::ranges::count(lineage, type->address) == 0;
       type = types_.read(type->parent)) {
    lineage.push_back(type->address);
    add_declared(*type, depth, fields);
  }
  std::ranges::stable_sort(fields, {}, &InstanceField::offset);
  return fields_[method_table] = std::move(fields);
}

void Fields::add_declared(const MethodTable& type, int depth, std::vector<InstanceField>& fields) {
  for (const FieldDesc& field : types_.instance_fields(type)) {
    if (fields.size() >= kMostFields) return;
    const std::string name = name_of(type, field);
    const bool readonly = is_readonly(type, field);
    const bool is_struct = field.element_type == ElementType::ValueType && depth < kDeepestStruct;
    const Address inner_type = is_struct ? struct_type_of(type, field) : 0;
    if (inner_type == 0 || cached(inner_type, depth + 1).empty()) {
      fields.push_back({name, {{type.address, 0}}, field.offset, field.element_type, readonly});
      continue;
    }
    for (const InstanceField& inner : cached(inner_type, depth + 1)) {
      InstanceField spread{
          name + "." + inner.path, {{type.address, 0}}, field.offset + inner.offset, inner.element_type, readonly};
      for (const auto& [owner, start] : inner.declarations)
        spread.declarations.emplace_back(owner, name.size() + 1 + start);
      fields.push_back(std::move(spread));
    }
  }
}

std::string Fields::layout_key(Address handle, int depth) {
  const auto type = types_.read(handle);
  if (!type || depth > kDeepestStruct) return "?";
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

std::string Fields::layout_key(Cursor& signature, const Metadata& metadata, const std::vector<Address>& arguments,
                               int depth) {
  const ElementType type = read_element_type(signature);
  if (!primitive_name(type).empty()) return fmt::format("System.{}", primitive_name(type));
  if (depth > kDeepestStruct) signature.invalidate();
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

Address Fields::struct_type_of(const MethodTable& owner, const FieldDesc& field) {
  const Assembly& assembly = names_.assembly_of(owner);
  if (!assembly.metadata) return 0;
  Cursor signature(assembly.metadata->field_signature(field.row), 1);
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
