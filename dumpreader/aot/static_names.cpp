#include "dumpreader/aot/static_names.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "dumpreader/aot/aot_statics.h"

namespace heaproot {

AotStaticNames::Slots AotStaticNames::references_in(const UnitMember& member) {
  if (member.kind == UnitMember::Kind::Reference) return {{0, member.name}};
  Slots slots;
  if (member.kind != UnitMember::Kind::Record) return slots;
  for (const InstanceField& field : fields_.of(types_.handle_of(member.type))) {
    if (field.element_type == ElementType::Class) slots[field.offset] = member.name + "." + field.path;
  }
  return slots;
}

const AotStaticNames::Members& AotStaticNames::members_of(std::string_view type) {
  const auto [entry, fresh] = members_.try_emplace(type);
  const UnitType* record = symbols_.type_named(type);
  if (!fresh || record == nullptr) return entry->second;
  std::vector<uint32_t> offsets;
  for (const StaticPlace& place : record->static_places) {
    if (place.is_indirect) offsets.push_back(place.offset);
  }
  size_t placed = 0;
  for (const UnitMember& member : record->statics) {
    const Slots slots = references_in(member);
    const bool is_shared = placed < offsets.size();
    for (const auto& [offset, name] : slots) {
      if (is_shared) entry->second.shared[offsets[placed] + offset] = name;
      if (!is_shared) entry->second.of_threads.push_back(name);
    }
    if (is_shared && !slots.empty()) ++placed;
  }
  // Then some member is not what it seems, and any name might be its neighbour's.
  if (placed < offsets.size()) entry->second = {};
  return entry->second;
}

StaticName AotStaticNames::named(std::string_view type, std::string field) {
  const Address handle = types_.handle_of(type);
  return {types_.source_name_of(handle), std::move(field), types_.assembly_of(handle).name};
}

StaticName AotStaticNames::of_thread(const StaticSlot& slot) {
  if (thread_static_types_.empty()) {
    // The second word of each record is that offset, negated.
    for (const NamedSymbol& record : symbols_.thread_static_records()) {
      if (const auto index = memory_.value<int32_t>(record.offset, 8); index && *index < 0)
        thread_static_types_[0U - static_cast<uint32_t>(*index)] = record.name;
    }
  }
  const auto next = thread_static_types_.upper_bound(slot.field);
  if (next == thread_static_types_.begin())
    return {std::string(base_name(runtime_.module_path)), fmt::format("{:#x}", slot.field)};
  const auto [start, type] = *std::prev(next);
  std::vector<uint32_t> offsets = static_slot_offsets(memory_, runtime_, slot.declared_by);
  std::erase_if(offsets, [&, first = start](uint32_t one) {
    return one < first || (next != thread_static_types_.end() && one >= next->first);
  });
  const auto position = static_cast<size_t>(std::ranges::lower_bound(offsets, slot.field) - offsets.begin());
  const std::vector<std::string>& names = members_of(type).of_threads;
  if (names.size() == offsets.size() && position < names.size()) return named(type, names[position]);
  return named(type, offsets.size() == 1 ? "(thread static)" : fmt::format("(thread static {})", position + 1));
}

StaticName AotStaticNames::of(const StaticSlot& slot) {
  if (slot.thread != 0) return of_thread(slot);
  const std::string number = fmt::format("{:#x}", slot.field);
  const std::string_view type = symbols_.owner_of_statics(slot.declared_by);
  if (type.empty())
    return {fmt::format("{}!{:#x}", base_name(runtime_.module_path), slot.declared_by - symbols_.base()), number};
  const Slots& slots = members_of(type).shared;
  const auto found = slots.find(slot.field);
  return named(type, found != slots.end() ? found->second : number);
}

}  // namespace heaproot
