#include "dumpreader/clr/type_names.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace heaproot {
namespace {

struct NamePart {
  std::string name;
  uint32_t row = 0;
};

/// From the outermost type to the innermost. Empty if any is unknown.
std::vector<NamePart> nested_names(const Metadata& metadata, Metadata::Table table, uint32_t row) {
  std::vector<NamePart> parts;
  do {
    const auto type = metadata.type_name(table, row);
    if (!type || parts.size() == kDeepestName) return {};
    parts.push_back({fmt::format("{}{}{}", type->name_space, type->name_space.empty() ? "" : ".", type->name), row});
    row = type->enclosing;
  } while (row != 0);
  std::ranges::reverse(parts);
  return parts;
}

/// A closure's class does not name its method, but its lambdas do. One that only holds variables for an inner closure
/// has no lambdas, and shares the number in its name with a class that has.
std::string_view closure_method(const Metadata& metadata, const NamePart& closure, uint32_t enclosing) {
  const std::string_view family = std::string_view(closure.name).substr(0, closure.name.rfind('_') + 1);
  constexpr uint32_t kSiblingsToTry = 16;
  for (uint32_t row = closure.row; row < closure.row + kSiblingsToTry; ++row) {
    const auto type = metadata.type_name(Metadata::kTypeDef, row);
    if (!type || type->enclosing != enclosing || !type->name.starts_with(family)) continue;
    if (const std::string_view method = method_of_lambdas(metadata.method_names(row)); !method.empty()) return method;
  }
  return {};
}

NestedNames names_in(const std::vector<NamePart>& parts) {
  NestedNames names;
  std::ranges::transform(parts, std::back_inserter(names), &NamePart::name);
  return names;
}

bool is_async_state_machine(const Metadata& metadata, uint32_t row) {
  return std::ranges::count(metadata.method_names(row), "SetStateMachine") > 0;
}

std::optional<std::string> name_from_source(const Metadata& metadata, const std::vector<NamePart>& parts) {
  return compiler_made_name(names_in(parts),
                            {[&] { return closure_method(metadata, parts.back(), parts[parts.size() - 2].row); },
                             [&] { return is_async_state_machine(metadata, parts.back().row); }});
}

}  // namespace

std::optional<std::string> definition_name(const Metadata& metadata, Metadata::Table table, uint32_t row) {
  std::string name;
  for (const NamePart& part : nested_names(metadata, table, row)) name += (name.empty() ? "" : "+") + part.name;
  return name.empty() ? std::nullopt : std::optional(name);
}

std::optional<std::string> source_definition_name(const Metadata& metadata, uint32_t row) {
  std::vector<NamePart> parts = nested_names(metadata, Metadata::kTypeDef, row);
  if (parts.empty()) return std::nullopt;
  if (auto name = name_from_source(metadata, parts)) return name;
  return spell_instance(names_in(parts), {}, NameStyle::Runtime);
}

std::optional<std::string> source_method_name(const Metadata& metadata, uint32_t type_row, uint32_t method_row) {
  std::vector<NamePart> parts = nested_names(metadata, Metadata::kTypeDef, type_row);
  const auto name = metadata.method_name(type_row, method_row);
  if (parts.empty() || !name) return std::nullopt;
  std::string owner;
  for (NamePart& part : parts) {
    if (part.name.starts_with('<') && !owner.empty()) break;
    take_arity(part.name);
    owner += (owner.empty() ? "" : "+") + part.name;
  }
  // The body of an async method or an iterator is the MoveNext of a class that is named after it.
  const std::string& innermost = parts.back().name;
  const bool is_state_machine = parts.size() > 1 && !source_method(innermost).empty() && contains(innermost, ">d");
  const std::string_view made_from = is_state_machine ? std::string_view(innermost) : *name;
  // The compiler's own name for top-level statements.
  if (source_method(made_from).empty() || *name == "<Main>$") return fmt::format("{}.{}", owner, *name);
  const bool is_async = is_state_machine && is_async_state_machine(metadata, type_row);
  const std::string_view kind = is_async ? "async " : is_state_machine ? "iterator " : "";
  const std::string_view lambda = contains(made_from, ">b__") ? "lambda in " : "";
  return fmt::format("{}{}{}.{}", kind, lambda, owner, source_method(made_from));
}

const Assembly& TypeNames::assembly_of(const MethodTable& type) {
  return assemblies_.of(types_.defining_module(type).value_or(0));
}

// NOLINTBEGIN(misc-no-recursion): kDeepestName bounds it.
const std::string& TypeNames::cached(Address handle, int depth) {
  if (const auto known = names_.find(handle); known != names_.end()) return known->second;
  std::string name = spell(handle, NameStyle::Runtime, depth);
  return names_[handle] = std::move(name);
}

std::string TypeNames::spell_part(Address handle, NameStyle spelling, int depth) {
  if (spelling == NameStyle::Runtime) return cached(handle, depth + 1);
  if (const auto known = source_names_.find(handle); known != source_names_.end()) return known->second;
  const std::string name = spell(handle, spelling, depth + 1);
  return source_names_[handle] = name;
}

std::string TypeNames::spell(Address handle, NameStyle spelling, int depth) {
  if (depth > kDeepestName) return "...";
  constexpr Address kTypeDescTag = 2;
  if ((handle & kTypeDescTag) != 0) return spell_type_desc(handle - kTypeDescTag, depth);
  const auto type = types_.read(handle);
  if (!type) return "(unreadable type)";
  if (type->is_continuation) return std::string(kContinuationName);
  return type->is_array() ? spell_array(*type, spelling, depth) : spell_definition(*type, spelling, depth);
}

std::string TypeNames::spell_type_desc(Address type_desc, int depth) {
  const auto kind = static_cast<ElementType>(types_.memory().u8(type_desc).value_or(0));
  if (kind == ElementType::FunctionPointer) return "(fnptr)";
  if (kind != ElementType::Pointer && kind != ElementType::ByRef) return "T";
  const Address target = types_.memory().pointer(type_desc, types_.layout().module.pointer_target).value_or(0);
  return cached(target, depth + 1) + (kind == ElementType::Pointer ? "*" : "&");
}

std::string TypeNames::spell_array(const MethodTable& array, NameStyle spelling, int depth) {
  const std::string element = spell_part(types_.element_type(array).value_or(0), spelling, depth);
  // Each dimension adds a length and a lower bound.
  const uint32_t rank = std::max((array.base_size - types_.layout().object.minimum_size) / 8, 1U);
  return spell_array_of(element, array.is_vector() ? 0 : rank);
}

std::string TypeNames::spell_definition(const MethodTable& type, NameStyle spelling, int depth) {
  const Assembly& assembly = assembly_of(type);
  std::vector<NamePart> parts;
  if (assembly.metadata) {
    parts = nested_names(*assembly.metadata, Metadata::kTypeDef, type.type_def_row);
    if (spelling == NameStyle::Source) {
      if (auto name = name_from_source(*assembly.metadata, parts)) return std::move(*name);
    }
  }
  if (parts.empty()) {
    assemblies_.note_missing_name(assembly);
    parts.push_back({fmt::format("{}!{:#010x}", assembly.name, 0x02000000 | type.type_def_row)});
  }

  std::vector<std::string> arguments;
  size_t length = 0;
  for (const Address argument : types_.generic_arguments(type)) {
    if (length <= kLongestName) length += arguments.emplace_back(spell_part(argument, spelling, depth)).size();
  }
  return spell_instance(names_in(parts), arguments, spelling);
}
// NOLINTEND(misc-no-recursion)

}  // namespace heaproot
