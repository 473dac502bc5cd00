#include "heapgraph/native/pointer_fields.h"

#include "heapgraph/framework/native_wrappers.h"

namespace heaproot {
namespace {

constexpr uint32_t kTargetWord = 8;
constexpr size_t kElementBytesAtOnce = 16 * kKiB;

std::optional<PointerKind> pointer_kind_of(const InstanceField& field, bool in_array) {
  switch (field.element_type) {
    case ElementType::NativeInt:
    case ElementType::NativeUInt:
    case ElementType::Pointer: return in_array ? PointerKind::Element : PointerKind::Field;
    case ElementType::I8:
    case ElementType::U8:
      // Dates and durations are the commonest longs by far.
      if (field.path.ends_with("_dateData") || field.path.ends_with("_ticks")) return std::nullopt;
      return PointerKind::Number;
    default: return std::nullopt;
  }
}

}  // namespace

PointerFields find_pointer_fields(ManagedHeap& heap, const TypeShape& shape, const TypeInfo& type) {
  PointerFields fields;
  Address owner = shape.method_table;
  if (shape.is_array) {
    owner = heap.types().outline(shape.method_table).value_or(TypeOutline()).element;
    if (!heap.types().outline(owner).value_or(TypeOutline()).is_value_type) return fields;
  }
  const uint32_t room =
      shape.is_array ? shape.component_size : shape.base_size - std::min(shape.base_size, kTargetWord);
  for (const InstanceField& field : heap.fields().of(owner)) {
    const uint64_t offset = uint64_t{field.offset} + (shape.is_array ? 0 : kTargetWord);
    const std::optional<PointerKind> kind = pointer_kind_of(field, shape.is_array);
    if (kind && offset + kTargetWord <= room) fields.slots.push_back({static_cast<uint32_t>(offset), *kind});
  }
  if (fields.slots.empty() || points_into_runtime(type)) return {};
  if (const ValueField* flag = closed_flag(type); flag != nullptr && flag->offset < room)
    fields.closed_offset = flag->offset;
  return fields;
}

void collect_pointers(HeapWalker<uint64_t>& walker, const HeapObject& object, NodeId node, const PointerFields& fields,
                      const BlockIndex& blocks, std::vector<ManagedPointer>& found) {
  const auto collect = [&](const uint8_t* base) {
    for (const auto [offset, kind] : fields.slots) {
      const BlockPointer pointer = blocks.find(load<uint64_t>(base + offset));
      if (pointer.block != kNoBlock) found.push_back({node, pointer.block, kind, pointer.is_exact});
    }
  };
  const TypeShape& shape = *object.shape;
  if (!shape.is_array) {
    const uint8_t* bytes = walker.view(object.address, shape.base_size - kTargetWord);
    if (bytes != nullptr && (fields.closed_offset == 0 || (bytes[fields.closed_offset] & 1) == 0)) collect(bytes);
    return;
  }
  const size_t stride = shape.component_size;
  const Address first = object.address + shape.base_size - kTargetWord;
  for (size_t done = 0; done < object.length;) {
    const size_t batch = std::min<size_t>(object.length - done, std::max<size_t>(kElementBytesAtOnce / stride, 1));
    const uint8_t* bytes = walker.view(first + done * stride, batch * stride);
    for (size_t index = 0; bytes != nullptr && index < batch; ++index) collect(bytes + index * stride);
    done += batch;
  }
}

}  // namespace heaproot
