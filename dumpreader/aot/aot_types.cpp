#include "dumpreader/aot/aot_types.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace heaproot {
namespace {

constexpr uint32_t kObjectHeader = 8;
constexpr int kDeepestDynamicType = 12;
constexpr std::string_view kEnumBase = "S_P_CoreLib_System_Enum";
constexpr std::string_view kStructBase = "S_P_CoreLib_System_ValueType";

/// What the compiler calls each in DWARF. .NET 8 has some other names.
constexpr auto kNumberNames = [] {
  using enum ElementType;
  return std::to_array<std::pair<std::string_view, ElementType>>({{"bool", Boolean},
                                                                  {"char16_t", Char},
                                                                  {"sbyte", I1},
                                                                  {"byte", U1},
                                                                  {"short", I2},
                                                                  {"ushort", U2},
                                                                  {"int", I4},
                                                                  {"uint", U4},
                                                                  {"long", I8},
                                                                  {"ulong", U8},
                                                                  {"float", R4},
                                                                  {"double", R8},
                                                                  {"nint", NativeInt},
                                                                  {"nuint", NativeUInt},
                                                                  {"System.IntPtr", NativeInt},
                                                                  {"System.UIntPtr", NativeUInt}});
}();

ElementType number_named(std::string_view name) {
  const auto found = std::ranges::find(kNumberNames, name, &std::pair<std::string_view, ElementType>::first);
  return found != kNumberNames.end() ? found->second : ElementType::ValueType;
}

bool is_odd(Address handle) { return handle % 2 == 1; }

}  // namespace

Address AotTypes::handle_of(std::string_view mangled) {
  if (mangled.empty()) return 0;
  const auto [entry, fresh] = odd_handles_.try_emplace(std::string(mangled), 2 * odd_handles_.size() + 1);
  if (fresh) identities_[entry->second] = {entry->first, symbols_.type_named(mangled)};
  return entry->second;
}

std::optional<TypeOutline> AotTypes::outline(Address type) {
  if (!is_odd(type)) {
    std::optional<AotMethodTable> table = read_aot_method_table(memory_, runtime_, type);
    if (!table) return std::nullopt;
    // An array's MethodTable has its element type where others have their base.
    if (table->outline.is_array) table->outline.parent = handle_of("S_P_CoreLib_System_Array");
    return table->outline;
  }
  const auto known = identities_.find(type);
  if (known == identities_.end() || known->second.record == nullptr) return std::nullopt;
  const UnitType& record = *known->second.record;
  const bool is_struct = record.base.empty() && record.name != "Object";
  return TypeOutline{.parent = handle_of(record.is_enum ? kEnumBase
                                         : is_struct    ? kStructBase
                                                        : std::string_view(record.base)),
                     .is_value_type = record.is_enum || is_struct};
}

// NOLINTBEGIN(misc-no-recursion): kDeepestDynamicType and kDeepestName bound it.
const AotTypes::Identity& AotTypes::identify(Address type, int depth) {
  const auto [entry, fresh] = identities_.try_emplace(type);
  Identity& identity = entry->second;
  if (!fresh) return identity;
  if (const std::string_view name = symbols_.name_at(type); !name.empty())
    return identity = {std::string(name), symbols_.type_named(name)};
  const std::optional<AotMethodTable> table = read_aot_method_table(memory_, runtime_, type);
  if (table && table->is_dynamic && depth < kDeepestDynamicType) identity = identify_dynamic(*table, depth);
  return identity;
}

// Which optional members it has differs between versions, but not their order: its definition, its arguments, and
// later the type that it was copied from. The arguments are a list, unless there is only one.
AotTypes::Identity AotTypes::identify_dynamic(const AotMethodTable& type, int depth) {
  constexpr Bytes kMostOptionalMembers = 12;
  const auto mangled_at = [&](MaybeAddress handle) { return identify(handle.value_or(0), depth + 1).mangled; };
  if (type.element_type == ElementType::Vector) {
    const std::string element = mangled_at(type.outline.element);
    return {element.empty() ? "" : fmt::format("__Array<{}>", element)};
  }
  const std::vector<Address> members =
      memory_.words({type.optional_members, type.optional_members + 8 * kMostOptionalMembers});
  const auto definition = std::ranges::find_if(members, [&](Address member) {
    const auto table =
        symbols_.name_at(member).empty() ? std::nullopt : read_aot_method_table(memory_, runtime_, member);
    return table && table->is_generic_definition;
  });
  if (members.end() - definition < 2) return {};
  const std::string head(symbols_.name_at(*definition));
  const auto model = std::find_if(definition + 2, members.end(),
                                  [&](Address member) { return symbols_.name_at(member).starts_with(head + "<"); });
  if (model == members.end()) return {};
  const size_t count = symbols_.demangler().split(symbols_.name_at(*model)).arguments.size();
  std::vector<std::string> arguments;
  for (size_t index = 0; index < count; ++index) {
    std::string argument =
        mangled_at(count == 1 ? definition[1] : memory_.element(definition[1], static_cast<int64_t>(index)));
    arguments.push_back(argument.empty() || argument.size() > kLongestName / count ? "System___Canon"
                                                                                   : std::move(argument));
  }
  return {fmt::format("{}<{}>", head, fmt::join(arguments, "__")), symbols_.type_named(symbols_.name_at(*model))};
}

// A closure that only holds variables for an inner one has no lambdas, and shares a number with one that has.
std::string_view AotTypes::closure_method(std::string_view mangled) const {
  constexpr int kSiblingsToTry = 16;
  const size_t end = std::min(mangled.find('<'), mangled.size());
  const std::string_view family = mangled.substr(0, mangled.rfind('_', end) + 1);
  for (int sibling = -1; sibling < kSiblingsToTry; ++sibling) {
    const UnitType* record = symbols_.type_named(
        sibling < 0 ? std::string(mangled) : fmt::format("{}{}{}", family, sibling, mangled.substr(end)));
    if (record == nullptr) continue;
    const std::vector<std::string_view> methods(record->methods.begin(), record->methods.end());
    if (const std::string_view method = method_of_lambdas(methods); !method.empty()) return method;
  }
  return {};
}

std::string AotTypes::spell_mangled(std::string_view mangled, NameStyle style, int depth) {
  if (depth > kDeepestName) return "...";
  if (mangled.starts_with("__FnPtr")) return "(fnptr)";
  const MangledParts parts = symbols_.demangler().split(mangled);
  std::vector<std::string> arguments;
  arguments.reserve(parts.arguments.size());
  for (const std::string_view argument : parts.arguments)
    arguments.push_back(spell_mangled(argument, style, depth + 1));
  if (parts.is_pointer) return arguments.front() + "*";
  if ((parts.head == "__Array" || parts.head == "__MDArray") && !arguments.empty())
    return spell_array_of(arguments.front(), parts.rank);

  const NestedNames names = symbols_.demangler().definition_of(parts.head).names;
  const auto is_async = [&] {
    const UnitType* record = symbols_.type_named(mangled);
    return record == nullptr || std::ranges::count(record->fields, "<>t__builder", &UnitMember::name) > 0;
  };
  const auto made = style == NameStyle::Source
                        ? compiler_made_name(names, {[&] { return closure_method(mangled); }, is_async})
                        : std::nullopt;
  return made ? *made : spell_instance(names, arguments, style);
}

std::string AotTypes::spell(Address type, NameStyle style, int depth) {
  if (const std::string& mangled = identify(type).mangled; !mangled.empty())
    return spell_mangled(mangled, style, depth);
  const std::optional<AotMethodTable> table = read_aot_method_table(memory_, runtime_, type);
  if (!table || depth > kDeepestName) return "(unreadable type)";
  // Without symbols, the MethodTable alone tells these few.
  const TypeOutline& outline = table->outline;
  if (outline.is_array) {
    const uint32_t rank = std::max((outline.base_size - runtime_.layout->object.minimum_size) / 8, 1U);
    return spell_array_of(spell(outline.element, style, depth + 1),
                          table->element_type == ElementType::Vector ? 0 : rank);
  }
  if (outline.component_size != 0) return "System.String";
  if (table->is_dynamic) return "(type made at run time)";
  return fmt::format("{}!{:#x}", base_name(runtime_.module_path), type - symbols_.base());
}
// NOLINTEND(misc-no-recursion)

const std::string& AotTypes::name_of(Address type) {
  const auto [entry, fresh] = names_.try_emplace(type);
  if (fresh) entry->second = spell(type, NameStyle::Runtime, 0);
  return entry->second;
}

DefiningAssembly AotTypes::assembly_of(Address type) {
  const std::string& mangled = identify(type).mangled;
  if (mangled.empty()) return {};
  return {symbols_.demangler().definition_of(symbols_.demangler().split(mangled).head).assembly};
}

std::string AotTypes::assembly_of_last_argument(Address type) {
  const MangledParts parts = symbols_.demangler().split(identify(type).mangled);
  return parts.arguments.empty() ? "" : assembly_of(handle_of(parts.arguments.back())).name;
}

ElementType AotTypes::element_type_of(const UnitMember& member) const {
  if (member.kind == UnitMember::Kind::Reference) return ElementType::Class;
  if (member.kind == UnitMember::Kind::Pointer) return ElementType::Pointer;
  const UnitType* named = member.kind == UnitMember::Kind::Enum ? symbols_.type_named(member.type) : nullptr;
  return number_named(named != nullptr ? named->base : member.type);
}

std::vector<DeclaredField> AotTypes::declared_fields(Address type) {
  const UnitType* record = identify(type).record;
  if (record != nullptr && record->is_enum) return {{"value__", 0, number_named(record->base)}};
  const std::optional<AotMethodTable> table = read_aot_method_table(memory_, runtime_, type);
  if (table && !primitive_name(table->element_type).empty()) return {{"m_value", 0, table->element_type}};
  std::vector<DeclaredField> fields;
  if (record == nullptr || (table && table->outline.is_array)) return fields;
  // In a class, DWARF counts from the object's start.
  const uint32_t start = record->base.empty() && record->name != "Object" ? 0 : kObjectHeader;
  for (uint32_t row = 0; row < record->fields.size(); ++row) {
    const UnitMember& member = record->fields[row];
    if (member.offset >= start)
      fields.push_back({member.name, member.offset - start, element_type_of(member), false, row});
  }
  return fields;
}

Address AotTypes::value_type_of(Address owner, const DeclaredField& field) {
  const UnitType* record = identify(owner).record;
  if (record == nullptr || field.row >= record->fields.size()) return 0;
  const UnitMember& member = record->fields[field.row];
  return member.kind == UnitMember::Kind::Record || member.kind == UnitMember::Kind::Enum ? handle_of(member.type) : 0;
}

EnumConstants AotTypes::constants_of(Address enum_type) {
  EnumConstants constants;
  const UnitType* record = identify(enum_type).record;
  if (record == nullptr) return constants;
  for (const auto& [name, bits] : record->enumerators) constants.named.push_back({name, bits});
  return constants;
}

}  // namespace heaproot
