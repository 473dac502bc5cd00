#include "analysis/values/value_reader.h"

#include <fmt/core.h>

#include "base/text.h"
#include "dumpreader/sources/input_file.h"
#include "heapgraph/framework/catalogue.h"
#include "heapgraph/framework/renamed_fields.h"
#include "heapgraph/framework/well_known.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

using TypeKind = ValueType::Kind;

const ItemRule* rule_for(const ValueType& type, const std::string& bare_name) {
  if (type.kind == TypeKind::Array) return &array_rule();
  auto rule = std::ranges::find(item_rules(), bare_name, &ItemRule::type);
  for (const std::string& base : type.base_types) {
    if (rule == item_rules().end()) rule = std::ranges::find(item_rules(), without_arguments(base), &ItemRule::type);
  }
  return rule == item_rules().end() ? nullptr : &*rule;
}

std::optional<size_t> field_index(const TypeLore& lore, std::string_view name) {
  const std::vector<std::string>& names = lore.field_names;
  auto found = std::ranges::find(names, name);
  if (found == names.end() && !name.empty() && std::isupper(static_cast<uint8_t>(name[0])) != 0 &&
      is_framework_name(lore.bare_name)) {
    found = std::ranges::find_if(names, [lower = ascii_lowercase(name)](const std::string& field) {
      return std::ranges::any_of(kFieldPrefixes, [&](std::string_view prefix) {
        return field.size() == prefix.size() + lower.size() && ascii_lowercase(field) == std::string(prefix) + lower;
      });
    });
  }
  return found == names.end() ? std::nullopt : std::optional<size_t>(found - names.begin());
}

}  // namespace

Slot Slot::holding(Address object) {
  static const ValueType kAnyObject{.kind = TypeKind::Class};
  return {object, &kAnyObject};
}

ValueReader::ValueReader(const LoadedHeap& given_heap)
    : heap(given_heap), memory(*heap.memory(), heap.graph.pointer_size) {}

Place ValueReader::object_at(Address address) {
  static const ValueType kNull{.kind = TypeKind::Reference};
  if (address == 0) return {&kNull};
  const MaybeAddress header = memory.pointer(address);
  if (!header) return {.object = address};
  // A collection that is under way keeps its marks in the low bits.
  const auto [known, fresh] = types_.try_emplace(*header & ~Address{memory.pointer_size() - 1});
  if (fresh) known->second = heap.value_type(known->first);
  if (known->second == nullptr || known->second->kind == TypeKind::Unknown) return {.object = address};
  return {known->second, address + memory.pointer_size(), address};
}

Place ValueReader::open(Slot slot) {
  if (slot.type == nullptr || slot.type->kind == TypeKind::Unknown) return {};
  if (slot.holds_its_address()) return object_at(slot.address);
  if (slot.type->kind != TypeKind::Reference) return {slot.type, slot.address};
  const MaybeAddress target = memory.pointer(slot.address);
  return target ? object_at(*target) : Place();
}

Address ValueReader::target_of(Slot slot) {
  if (slot.holds_its_address()) return slot.address;
  return slot.type != nullptr && slot.type->kind == TypeKind::Reference ? memory.pointer(slot.address).value_or(0) : 0;
}

std::optional<Slot> ValueReader::field(const Place& place, std::string_view name) {
  if (place.type == nullptr) return std::nullopt;
  const auto own_field = [&](const Place& owner, std::string_view wanted) -> std::optional<Slot> {
    const TypeLore& type = lore(*owner.type);
    std::optional<size_t> index = field_index(type, wanted);
    for (const RenamedField& renamed : kRenamedFields) {
      if (!index && type.is_delegate && renamed.known == wanted) index = field_index(type, renamed.actual);
    }
    if (!index) return std::nullopt;
    return Slot{owner.data + owner.type->fields[*index].offset, owner.type->fields[*index].type};
  };
  const std::optional<Slot> own = own_field(place, name);
  const KnownSpelling* known = own ? nullptr : lore(*place.type).spelling;
  if (known == nullptr || known->spelling != Spelling::Nullable) return own;
  const Place inner = open(own_field(place, known->fields[1]).value_or(Slot()));
  const std::optional<Slot> of_inner = inner.type != nullptr ? own_field(inner, name) : std::nullopt;
  const bool has_value = bits(open(own_field(place, known->fields[0]).value_or(Slot()))) != 0U;
  return of_inner && !has_value ? Slot::holding(0) : of_inner;
}

std::optional<Slot> ValueReader::field_at(Place place, std::string_view path) {
  for (size_t dot = path.find('.'); dot != std::string_view::npos; dot = path.find('.')) {
    const std::optional<Slot> slot = field(place, path.substr(0, dot));
    if (!slot) return std::nullopt;
    place = open(*slot);
    if (place.type == nullptr || place.is_null()) return Slot();
    path.remove_prefix(dot + 1);
  }
  return field(place, path);
}

std::optional<uint32_t> ValueReader::length(const Place& place) {
  return place.is(TypeKind::Array) || place.is(TypeKind::String) ? memory.u32(place.data) : std::nullopt;
}

Slot ValueReader::element(const Place& array, uint64_t index) const {
  return {array.object + array.type->first_element + index * array.type->element_size, array.type->element};
}

std::optional<uint64_t> ValueReader::bits(const Place& place) {
  std::array<uint8_t, sizeof(uint64_t)> bytes{};
  const size_t size = place.type == nullptr ? 0 : scalar_size(place.type->primitive, heap.graph.pointer_size);
  if (size == 0 || !memory.read(place.data, ByteBuffer(bytes).first(size))) return std::nullopt;
  return load<uint64_t>(bytes.data());
}

std::optional<uint64_t> ValueReader::bits_at(const Place& place, std::string_view path) {
  return bits(open(field_at(place, path).value_or(Slot())));
}

std::optional<std::string> ValueReader::characters(const Place& place, size_t count) {
  std::vector<uint8_t> bytes(sizeof(char16_t) * count);
  if (!memory.read(element(place, 0).address, bytes)) return std::nullopt;
  return utf16_to_utf8(bytes);
}

const TypeLore& ValueReader::lore(const ValueType& type) {
  const auto [known, fresh] = lore_.try_emplace(&type);
  TypeLore& entry = known->second;
  if (!fresh) return entry;
  entry.bare_name = without_arguments(type.name);
  entry.short_name = short_type_name(type.name);
  for (const ValueType::Field& own : type.fields) entry.field_names.push_back(source_field_name(own.name));
  const auto* spelling = std::ranges::find(kKnownSpellings, entry.bare_name, &KnownSpelling::type);
  entry.spelling = spelling == kKnownSpellings.end() ? nullptr : spelling;
  entry.item_rule = rule_for(type, entry.bare_name);
  entry.is_delegate = std::ranges::count(type.base_types, well_known::kDelegate) > 0;
  return entry;
}

const std::string& ValueReader::method_of(const Place& delegate) {
  Address entry = 0;
  for (const std::string_view name : kDelegateEntryFields)
    entry = entry != 0 ? entry : bits_at(delegate, name).value_or(0);
  const auto [known, fresh] = methods_.try_emplace(entry);
  if (fresh && entry != 0) known->second = heap.method_at(entry).value_or(CodePlace()).method;
  return known->second;
}

Status require_values(const LoadedHeap& heap, bool show_values, std::string_view what) {
  if (heap.memory() == nullptr) {
    return fail(ErrorCode::Usage,
                fmt::format("{} holds no values; {} needs the dump or the running process", heap.path, what),
                {collect_dump_hint()});
  }
  if (show_values) return {};
  return fail(ErrorCode::Usage, fmt::format("{} reads values, which may be secrets, so it needs --show-values", what));
}

}  // namespace heaproot
