#include "dumpreader/clr/type_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace heaproot {
namespace {

// Generic arguments can nest without end, and a name can double with each level.
constexpr int kDeepestName = 48;
constexpr size_t kLongestName = 16384;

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

/// Removes the "`2" of a generic type's name and returns the number.
size_t take_arity(std::string& name) {
  const size_t tick = name.rfind('`');
  if (tick == std::string::npos) return 0;
  size_t arity = 0;
  const char* end = name.data() + name.size();
  if (std::from_chars(name.data() + tick + 1, end, arity).ptr != end || arity == 0) return 0;
  name.resize(tick);
  return arity;
}

/// The method that the compiler made `name` from: "Run" for "<Run>b__3_0", "<<Run>b__0>d" and "<Run>g__Local|1_0".
std::string_view source_method(std::string_view name) {
  const size_t start = name.find_first_not_of('<');
  if (start == 0 || start == std::string_view::npos) return {};
  // A local function has a name of its own.
  if (const size_t local = name.find(">g__"), bar = name.find('|'); local < bar && bar != std::string_view::npos) {
    return name.substr(local + 4, bar - local - 4);
  }
  const std::string_view method = name.substr(start, name.find_first_of("<>", start) - start);
  return method.substr(method.rfind('-') + 1);  // An explicit implementation starts with its interface.
}

/// A closure's class does not name its method, but its lambdas do. One that only holds variables for an inner closure
/// has no lambdas, and shares the number in its name with a class that has.
std::string_view closure_method(const Metadata& metadata, const NamePart& closure, uint32_t enclosing) {
  const std::string_view family = std::string_view(closure.name).substr(0, closure.name.rfind('_') + 1);
  constexpr uint32_t kSiblingsToTry = 16;
  for (uint32_t row = closure.row; row < closure.row + kSiblingsToTry; ++row) {
    const auto type = metadata.type_name(Metadata::kTypeDef, row);
    if (!type || type->enclosing != enclosing || !type->name.starts_with(family)) continue;
    for (const std::string_view method : metadata.method_names(row)) {
      if (method.starts_with('<')) return source_method(method.substr(0, method.find(">g__")));
    }
  }
  return {};
}

/// Nothing unless the innermost part is a closure or a state machine.
std::optional<std::string> compiler_made_name(const Metadata& metadata, std::vector<NamePart> parts) {
  const auto generated = std::ranges::find_if(parts, [](const NamePart& part) { return part.name.starts_with('<'); });
  if (generated == parts.begin() || generated == parts.end()) return std::nullopt;
  std::string owner;
  for (auto part = parts.begin(); part != generated; ++part) {
    take_arity(part->name);
    owner += (owner.empty() ? "" : "+") + part->name;
  }
  const NamePart& innermost = parts.back();
  if (innermost.name.starts_with("<>c__DisplayClass")) {
    const std::string_view method = closure_method(metadata, innermost, parts[parts.size() - 2].row);
    return fmt::format("closure in {}{}{}", owner, method.empty() ? "" : ".", method);
  }
  if (innermost.name.starts_with("<>c")) return "lambdas of " + owner;
  const std::string_view method = source_method(innermost.name);
  if (method.empty() || !contains(innermost.name, ">d")) return std::nullopt;
  const auto methods = metadata.method_names(innermost.row);
  const bool is_async = std::ranges::find(methods, "SetStateMachine") != methods.end();
  return fmt::format("{} {}.{}", is_async ? "async" : "iterator", owner, method);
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
  if (auto name = compiler_made_name(metadata, parts)) return name;
  std::string name;
  for (NamePart& part : parts) {
    take_arity(part.name);
    name += (name.empty() ? "" : "+") + part.name;
  }
  return name;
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
  const auto methods = is_state_machine ? metadata.method_names(type_row) : std::vector<std::string_view>();
  const bool is_async = std::ranges::find(methods, "SetStateMachine") != methods.end();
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
  std::string name = spell(handle, Spelling::Runtime, depth);
  return names_[handle] = std::move(name);
}

std::string TypeNames::spell_part(Address handle, Spelling spelling, int depth) {
  if (spelling == Spelling::Runtime) return cached(handle, depth + 1);
  if (const auto known = source_names_.find(handle); known != source_names_.end()) return known->second;
  const std::string name = spell(handle, spelling, depth + 1);
  return source_names_[handle] = name;
}

std::string TypeNames::spell(Address handle, Spelling spelling, int depth) {
  if (depth > kDeepestName) return "...";
  constexpr Address kTypeDescTag = 2;
  if ((handle & kTypeDescTag) != 0) return spell_type_desc(handle - kTypeDescTag, depth);
  const auto type = types_.read(handle);
  if (!type) return "(unreadable type)";
  std::string name = type->is_array() ? spell_array(*type, spelling, depth) : spell_definition(*type, spelling, depth);
  if (name.size() > kLongestName) name.replace(kLongestName, std::string::npos, "...");
  return name;
}

std::string TypeNames::spell_type_desc(Address type_desc, int depth) {
  const auto kind = static_cast<ElementType>(types_.memory().u8(type_desc).value_or(0));
  if (kind == ElementType::FunctionPointer) return "(fnptr)";
  if (kind != ElementType::Pointer && kind != ElementType::ByRef) return "T";
  const Address target = types_.memory().pointer(type_desc, types_.layout().module.pointer_target).value_or(0);
  return cached(target, depth + 1) + (kind == ElementType::Pointer ? "*" : "&");
}

std::string TypeNames::spell_array(const MethodTable& array, Spelling spelling, int depth) {
  const std::string element = spell_part(types_.element_type(array).value_or(0), spelling, depth);
  if (array.is_vector()) return element + "[]";
  // Each dimension adds a length and a lower bound.
  constexpr uint32_t kHighestRank = 32;
  const uint32_t rank = std::min((array.base_size - types_.layout().object.minimum_size) / 8, kHighestRank);
  // The runtime writes one dimension with a lower bound as [*], which ClrMD takes for a generic argument.
  return rank <= 1 ? element + "<*>" : fmt::format("{}[{}]", element, std::string(rank - 1, ','));
}

std::string TypeNames::spell_definition(const MethodTable& type, Spelling spelling, int depth) {
  const Assembly& assembly = assembly_of(type);
  std::vector<NamePart> parts;
  if (assembly.metadata) {
    parts = nested_names(*assembly.metadata, Metadata::kTypeDef, type.type_def_row);
    if (spelling == Spelling::Source) {
      if (auto name = compiler_made_name(*assembly.metadata, parts)) return std::move(*name);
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
  // An async method's state machine lives in a box, which is the method's Task.
  if (spelling == Spelling::Source && contains(parts.back().name, "StateMachineBox`") && !arguments.empty() &&
      arguments.back().starts_with("async ")) {
    return arguments.back();
  }

  // Each nested name takes as many arguments as its arity says; the last takes those that remain.
  std::string name;
  std::span<const std::string> left = arguments;
  for (NamePart& part : parts) {
    const size_t arity = take_arity(part.name);
    const size_t count = &part == &parts.back() ? left.size() : std::min(arity, left.size());
    name += (name.empty() ? "" : "+") + part.name;
    if (count > 0) name += fmt::format("<{}>", fmt::join(left.first(count), ", "));
    left = left.subspan(count);
  }
  return name;
}
// NOLINTEND(misc-no-recursion)

}  // namespace heaproot
