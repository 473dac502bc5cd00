#include "dumpreader/clr/type_shapes.h"

#include "dumpreader/clr/gc_desc.h"

namespace heaproot {

TypeShapes::TypeShapes(const AddressSpace& memory, const Runtime& runtime, ShapeReader read)
    : memory_(memory, runtime.layout->pointer_size), runtime_(runtime), read_(read) {
  add({.base_size = runtime.layout->object.minimum_size,
       .component_size = 1,
       .is_free = true,
       .method_table = runtime.free_type});
}

const TypeShape* TypeShapes::add(TypeShape shape) {
  shape.index = static_cast<uint32_t>(shapes_.size());
  const TypeShape& added = shapes_.emplace_back(std::move(shape));
  return by_method_table_[added.method_table] = &added;
}

const TypeShape* TypeShapes::find(Address method_table) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = by_method_table_.find(method_table); known != by_method_table_.end()) return known->second;
  const std::optional<RuntimeShape> shape = read_(memory_, runtime_, method_table);
  if (!shape) return nullptr;
  const TypeOutline& type = shape->outline;
  const ObjectLayout& object = runtime_.layout->object;
  if (type.base_size < std::min(object.minimum_size, object.string_base_size)) return nullptr;
  if (type.is_array && type.component_size == 0) return nullptr;
  auto offsets = reference_offsets(memory_, method_table, type);
  if (!offsets) return nullptr;
  return add({.base_size = type.base_size,
              .component_size = type.component_size,
              .is_array = type.is_array,
              .method_table = method_table,
              .loader_allocator = shape->loader_allocator,
              .reference_offsets = std::move(*offsets)});
}

}  // namespace heaproot
