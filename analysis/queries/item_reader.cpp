#include "analysis/queries/item_reader.h"

namespace heaproot {

ItemReader::ItemReader(const LoadedHeap& heap, const ItemRuns& items, bool is_delegate, const Work& work)
    : graph_(heap.graph), tree_(heap.dominators(work)), items_(items), is_delegate_(is_delegate) {
  if (heap.memory() != nullptr) reader_.emplace(heap);
}

Address ItemReader::target_of(Slot slot) { return reader_ ? reader_->target_of(slot) : slot.address; }

ItemSlots ItemReader::slots_of(uint64_t index) {
  const ItemSlots slots = items_[index];
  if (!reader_ || (slots.key.type == nullptr && !items_.has_pairs && !is_delegate_)) return slots;
  const Place value = reader_->open(slots.value);
  if (value.type == nullptr || value.is_null()) return slots;
  const TypeLore& lore = reader_->lore(*value.type);
  const auto field = [&](std::string_view name) { return reader_->field(value, name).value_or(Slot()); };
  if (is_delegate_) return {slots.value, Slot::holding(target_of_delegate(*reader_, value))};
  if (items_.has_pairs && lore.spelling != nullptr)
    return {field(lore.spelling->fields[0]), field(lore.spelling->fields[1])};
  const std::string_view inner = wrapped_value_field(lore.bare_name);
  return inner.empty() ? slots : ItemSlots{slots.key, field(inner)};
}

Bytes ItemReader::retained_in(Slot slot) {
  // The fields of a struct, and of those inside it. A damaged type may seem to have any number.
  constexpr size_t kMostSlots = 256;
  Bytes sum = 0;
  std::vector<Slot> slots = {slot};
  for (size_t index = 0; index < std::min(slots.size(), kMostSlots); ++index) {
    const Slot next = slots[index];
    if (next.type != nullptr && next.type->kind == ValueType::Kind::Struct) {
      for (const ValueType::Field& field : next.type->fields)
        slots.push_back({next.address + field.offset, field.type});
    } else if (const NodeId node = graph_.node_at(target_of(next)); node != kNoNode) {
      sum += tree_.retained_size(node);
    }
  }
  return sum;
}

CollectionItems::Part ItemReader::part_in(Slot slot, bool show_values) {
  CollectionItems::Part part{.node = graph_.node_at(target_of(slot)), .retained = retained_in(slot)};
  if (part.node != kNoNode) part.type = graph_.type_of(part.node).name;
  if (!reader_ || slot.type == nullptr) return part;
  const Place place = reader_->open(slot);
  if (part.node == kNoNode && place.type != nullptr) part.type = place.type->name;
  if (show_values || place.is_null() || (place.type != nullptr && reader_->lore(*place.type).is_delegate))
    part.value = read_value(*reader_, place, kInList);
  return part;
}

CollectionItems::Item ItemReader::read(uint64_t index, bool show_values) {
  const ItemSlots slots = slots_of(index);
  CollectionItems::Item item{.index = index, .value = part_in(slots.value, show_values)};
  if (slots.key.type != nullptr) item.key = part_in(slots.key, show_values);
  return item;
}

Bytes ItemReader::retained_by(uint64_t index) {
  const ItemSlots slots = slots_of(index);
  // A handler retains its target.
  return is_delegate_ ? std::max(retained_in(slots.key), retained_in(slots.value))
                      : retained_in(slots.key) + retained_in(slots.value);
}

std::optional<Value> ItemReader::follow(uint64_t index, bool from_key, FieldWalk& walk) {
  const ItemSlots slots = from_key && !items_.has_pairs && !is_delegate_ ? items_[index] : slots_of(index);
  if (!reader_ || (from_key && slots.key.type == nullptr)) return Value::null();
  const Place place = reader_->open(from_key ? slots.key : slots.value);
  // Handlers are told apart by their methods.
  if (is_delegate_ && from_key) return Value::of_text(read_value(*reader_, place, kToCompare).text);
  return walk.read(*reader_, place);
}

}  // namespace heaproot
