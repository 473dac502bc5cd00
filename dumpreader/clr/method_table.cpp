#include "dumpreader/clr/method_table.h"

#include <algorithm>
#include <bit>

namespace heaproot {
namespace {

constexpr uint32_t kLargestBaseSize = 1U << 28;  // Field offsets have 27 bits.
constexpr uint32_t kLargestFieldCount = 0xFFFF;
constexpr uint32_t kHasModuleOverride = 0x10;
/// Before .NET 9 a MethodTable has 16 bits for its row, and this value says that the row is elsewhere.
constexpr uint32_t kRowOverflow = 0xFFFF;

}  // namespace

bool MethodTables::is_confirmed(Address method_table) const {
  const int slot = layout_.method_table.ee_class;
  const Address link = memory_.pointer(method_table, slot).value_or(0);
  const Address canonical = (link & 3) != 0 ? align_down(link, 4) : method_table;
  return memory_.follow(canonical, {slot, layout_.ee_class.method_table}) == canonical;
}

std::optional<MethodTable> MethodTables::read(Address address) const {
  const MethodTableLayout& at = layout_.method_table;
  if (address % layout_.pointer_size != 0) return std::nullopt;
  const auto flags = memory_.u32(address);
  if (!flags) return std::nullopt;
  const auto base_size = memory_.u32(address, 4);
  const auto flags2 = memory_.u32(address, at.flags2);
  const auto parent = memory_.pointer(address, at.parent);
  MaybeAddress ee_class = memory_.pointer(address, at.ee_class);
  if (!base_size || *base_size > kLargestBaseSize || !flags2 || !parent || !ee_class) return std::nullopt;

  Address canonical = address;
  if ((*ee_class & 3) != 0) {
    canonical = align_down(*ee_class, 4);
    ee_class = memory_.pointer(canonical, at.ee_class);
  }
  if (!ee_class) return std::nullopt;
  const MaybeAddress owner = memory_.pointer(ee_class, layout_.ee_class.method_table);
  MethodTable type{address, *flags, *base_size, *flags2 >> at.row_shift, *parent, canonical, *ee_class};
  type.is_continuation = type.type_def_row == 0 && !type.has_components() && is_continuation(address, *parent);
  // A heap dump of .NET 7 now and then lacks the page of an EEClass. That costs only the names of the type's fields.
  // Its ancestors' may be on the same page.
  const auto has_confirmed_ancestor = [&] {
    constexpr int kMostAncestors = 8;
    MaybeAddress ancestor = parent;
    for (int step = 0; step < kMostAncestors && is_set(ancestor); ++step) {
      if (is_confirmed(*ancestor)) return true;
      ancestor = memory_.pointer(ancestor, at.parent);
    }
    return false;
  };
  const bool is_sound =
      owner ? *owner == canonical : has_confirmed_ancestor() && is_set(memory_.pointer(address, at.module));
  if (!is_sound && !type.is_continuation) return std::nullopt;
  if (at.auxiliary_data == kAbsent && type.type_def_row == kRowOverflow) type.type_def_row = overflowed_row(type);
  return type;
}

/// Its EEClass belongs to another type with the same parent.
bool MethodTables::is_continuation(Address method_table, Address parent) const {
  const MethodTableLayout& at = layout_.method_table;
  const Address owner = memory_.follow(method_table, {at.ee_class, layout_.ee_class.method_table}).value_or(0);
  return is_confirmed(parent) && is_confirmed(owner) && memory_.pointer(owner, at.parent) == parent &&
         memory_.pointer(owner, at.ee_class) == memory_.pointer(method_table, at.ee_class);
}

/// It is the last optional member, after two for generic statics and one for interfaces. 0 if it is missing.
uint32_t MethodTables::overflowed_row(const MethodTable& type) const {
  constexpr uint32_t kHasGenericStatics = 4;
  const bool has_interfaces = memory_.u16(type.address, layout_.method_table.virtual_count + 2).value_or(0) > 0;
  const int before = ((type.flags & kHasGenericStatics) != 0 ? 2 : 0) + (has_interfaces ? 1 : 0);
  const Address row = type.has_components() ? 0 : memory_.element(optional_members(type), before).value_or(0);
  return row >= kRowOverflow && row <= 0xFFFFFF ? static_cast<uint32_t>(row) : 0;
}

TypeOutline MethodTables::outline(const MethodTable& type) const {
  return {.parent = type.parent,
          .element = type.is_array() ? element_type(type).value_or(0) : 0,
          .base_size = type.base_size,
          .component_size = type.component_size(),
          .is_array = type.is_array(),
          .is_value_type = type.is_value_type(),
          .has_references = type.has_references()};
}

MaybeAddress MethodTables::optional_members(const MethodTable& type) const {
  constexpr uint32_t kSlotFlags = 31;
  const auto flags2 = memory_.u32(type.address, layout_.method_table.flags2);
  return flags2 ? MaybeAddress(optional_slot(type, std::max(2, std::popcount(*flags2 & kSlotFlags)))) : std::nullopt;
}

Address MethodTables::optional_slot(const MethodTable& type, int index) const {
  const MethodTableLayout& at = layout_.method_table;
  const Address pointer = layout_.pointer_size;
  if (index < 2) return type.address + at.per_instance_info + index * pointer;
  const unsigned vtable_chunks = (memory_.u16(type.address, at.virtual_count).value_or(0) + 7) / 8;
  return type.address + at.size + (vtable_chunks + index - 2) * pointer;
}

MaybeAddress MethodTables::defining_module(const MethodTable& type) const {
  const MethodTableLayout& at = layout_.method_table;
  if (at.auxiliary_data != kAbsent) return memory_.pointer(type.address, at.module);
  const auto canonical = read(type.canonical);
  const auto flags2 = memory_.u32(type.canonical, at.flags2);
  if (!canonical || !flags2) return std::nullopt;
  if ((*flags2 & kHasModuleOverride) == 0) return memory_.pointer(type.canonical, at.module);
  return memory_.pointer(optional_slot(*canonical, std::popcount(*flags2 & (kHasModuleOverride - 1))));
}

MaybeAddress MethodTables::loader_module(const MethodTable& type) const {
  const MethodTableLayout& at = layout_.method_table;
  if (at.auxiliary_data == kAbsent) return memory_.pointer(type.address, at.module);
  return memory_.follow(type.address, {at.auxiliary_data, at.auxiliary_loader_module});
}

bool MethodTables::is_collectible(const MethodTable& type) const {
  return (type.flags & layout_.method_table.collectible_flag) != 0;
}

MaybeAddress MethodTables::loader_allocator(const MethodTable& type) const {
  return memory_.pointer(memory_.follow(loader_module(type), layout_.module.loader_allocator_handle));
}

MaybeAddress MethodTables::element_type(const MethodTable& array) const {
  return memory_.pointer(array.address, layout_.method_table.per_instance_info);
}

std::vector<Address> MethodTables::generic_arguments(const MethodTable& type) const {
  std::vector<Address> arguments;
  if (!type.is_generic()) return arguments;
  // There is a dictionary for each generic type in the chain of bases. The last starts with this type's arguments.
  const MaybeAddress dictionaries = memory_.pointer(type.address, layout_.method_table.per_instance_info);
  const int dictionary_count = memory_.u16(dictionaries, -4).value_or(0);
  const int argument_count = memory_.u16(dictionaries, -2).value_or(0);
  const MaybeAddress own = memory_.element(dictionaries, dictionary_count - 1);
  for (int index = 0; index < argument_count; ++index) {
    const MaybeAddress argument = memory_.element(own, index);
    if (!argument) break;
    arguments.push_back(*argument);
  }
  return arguments;
}

uint32_t MethodTables::field_count(const MethodTable& type, int offset) const {
  const int position = layout_.ee_class.counts_position;
  if (position == kAbsent) return memory_.u16(type.ee_class, offset).value_or(0);
  const auto counts = memory_.u8(type.ee_class, position);
  return counts ? std::min(memory_.u32(type.ee_class, *counts + offset).value_or(0), kLargestFieldCount) : 0;
}

uint32_t MethodTables::own_instance_field_count(const MethodTable& type) const {
  const uint32_t all = field_count(type, layout_.ee_class.instance_field_count);
  const auto parent = read(type.parent);
  return all - std::min(all, parent ? field_count(*parent, layout_.ee_class.instance_field_count) : 0);
}

std::vector<FieldDesc> MethodTables::fields(const MethodTable& type, uint32_t first, uint32_t count) const {
  std::vector<FieldDesc> found;
  const MaybeAddress list = memory_.pointer(type.ee_class, layout_.ee_class.fields);
  const int64_t pointer = layout_.pointer_size;
  const int64_t size = layout_.ee_class.field_size != kAbsent ? layout_.ee_class.field_size : pointer + 8;
  // A FieldDesc is its MethodTable and two words of bit fields. Where the former changes, the count was damaged.
  const MaybeAddress owner = memory_.pointer(list, first * size);
  for (int64_t index = first; index < first + count; ++index) {
    const auto bits = memory_.value<uint64_t>(list, index * size + pointer);
    if (!bits || !is_set(owner) || memory_.pointer(list, index * size) != owner) break;
    found.push_back({.row = static_cast<uint32_t>(*bits & 0xFFFFFF),
                     .offset = static_cast<uint32_t>((*bits >> 32) & 0x7FFFFFF),
                     .element_type = static_cast<ElementType>(*bits >> 59),
                     .is_thread_static = (*bits & (1U << 25)) != 0,
                     .is_in_image = (*bits & (1U << 26)) != 0});
  }
  return found;
}

std::vector<FieldDesc> MethodTables::instance_fields(const MethodTable& type) const {
  if (type.is_array() || type.is_continuation) return {};
  return fields(type, 0, own_instance_field_count(type));
}

std::vector<FieldDesc> MethodTables::static_fields(const MethodTable& type) const {
  const uint32_t count = type.is_array() ? 0 : field_count(type, layout_.ee_class.static_field_count);
  if (count == 0) return {};
  return fields(type, own_instance_field_count(type), count);
}

}  // namespace heaproot
