#include "dumpreader/clr/static_bases.h"

#include <algorithm>
#include <unordered_set>

#include "dumpreader/clr/modules.h"

namespace heaproot {
namespace {

/// Finds the address that the offsets of a type's static fields count from.
class StaticBases {
 public:
  StaticBases(const MethodTables& types, Fields& fields)
      : types_(types), fields_(fields), memory_(types.memory()), layout_(types.layout()), at_(layout_.statics) {}

  MaybeAddress shared(const MethodTable& type) {
    if (at_.scheme == StaticsScheme::PerType) {
      const MaybeAddress base = memory_.pointer(auxiliary_data(type), at_.type_statics);
      return base ? MaybeAddress(align_down(*base, 2)) : base;  // The low bit says "not initialised".
    }
    const MaybeAddress module = domain_local_module(type);
    if (!has_own_storage(type)) return memory_.pointer(module, at_.module_statics);
    const MaybeAddress storage = own_storage(type, module, at_.dynamic_classes);
    return types_.is_collectible(type) ? elements_of(loader_handle_target(type, storage)) : storage;
  }

  MaybeAddress of_thread(const MethodTable& type, const ManagedThread& thread) {
    if (at_.scheme == StaticsScheme::PerType) return indexed_array(type, thread);
    const auto index = memory_.pointer(domain_local_module(type), at_.module_index);
    if (!index || *index >= memory_.pointer(thread.address, at_.thread_locals + layout_.pointer_size)) return {};
    const MaybeAddress module =
        memory_.element(memory_.pointer(thread.address, at_.thread_locals), static_cast<int64_t>(*index));
    if (!has_own_storage(type)) return elements_of(memory_.pointer(memory_.pointer(module, at_.module_thread_statics)));
    const MaybeAddress handle = own_storage(type, module, 0);
    return elements_of(types_.is_collectible(type) ? loader_handle_target(type, handle) : memory_.pointer(handle));
  }

  /// The array of a thread's arrays, which the GC finds through the thread itself.
  MaybeAddress array_of_arrays(const ManagedThread& thread) {
    if (at_.scheme != StaticsScheme::PerType) return std::nullopt;
    return memory_.follow(thread.address, {at_.thread_locals, at_.thread_static_arrays});
  }

 private:
  static constexpr uint32_t kStaticsKind = 6;
  static constexpr uint32_t kDynamicStatics = 2;

  MaybeAddress elements_of(MaybeAddress array) const {
    return array && *array != 0 ? MaybeAddress(*array + layout_.object.array_elements) : std::nullopt;
  }
  MaybeAddress auxiliary_data(const MethodTable& type) {
    return memory_.pointer(type.address, layout_.method_table.auxiliary_data);
  }
  MaybeAddress domain_local_module(const MethodTable& type) {
    return memory_.pointer(types_.loader_module(type), at_.domain_local_module);
  }

  /// Generic, emitted and collectible types are not in their module's block of statics.
  static bool has_own_storage(const MethodTable& type) {
    return !type.has_components() && (type.flags & kStaticsKind) != 0;
  }

  /// `module` has a table of such types at `table_offset`, and its length after it.
  MaybeAddress own_storage(const MethodTable& type, MaybeAddress module, int table_offset) {
    std::optional<uint32_t> id;
    if ((type.flags & kStaticsKind) == kDynamicStatics) {
      id = memory_.u32(memory_.pointer(type.ee_class, layout_.ee_class.optional_fields), at_.dynamic_class_id);
    } else {
      id = memory_.u32(types_.optional_members(type), layout_.pointer_size);
    }
    if (!id || *id >= memory_.pointer(module, table_offset + layout_.pointer_size)) return std::nullopt;
    return memory_.pointer(memory_.element(memory_.pointer(module, table_offset), int64_t{2} * *id));
  }

  /// A LOADERHANDLE is an odd pointer to a slot, or an even index into the LoaderAllocator's own array.
  MaybeAddress loader_handle_target(const MethodTable& type, MaybeAddress handle) {
    if (!handle || *handle == 0) return std::nullopt;
    if (*handle % 2 == 1) return memory_.pointer(*handle - 1);
    const MaybeAddress allocator = types_.loader_allocator(type);
    const InstanceField* slots = fields_.find(align_down(memory_.pointer(allocator).value_or(0), 4), "m_slots");
    if (slots == nullptr) return std::nullopt;
    const MaybeAddress array = memory_.pointer(allocator, layout_.pointer_size + slots->offset);
    return memory_.element(elements_of(array), static_cast<int64_t>(*handle / 2) - 1);
  }

  /// Offsets count from the array itself here, not from its elements.
  MaybeAddress indexed_array(const MethodTable& type, const ManagedThread& thread) {
    const auto index = memory_.u32(auxiliary_data(type), at_.thread_static_index);
    if (!index) return std::nullopt;
    const uint32_t kind = *index >> 24;
    const int32_t position = static_cast<int32_t>(*index & 0xFFFFFF);
    const MaybeAddress locals = memory_.pointer(thread.address, at_.thread_locals);
    if (kind > 1 || position >= memory_.value<int32_t>(locals, int64_t{4} * kind)) return std::nullopt;
    if (kind == 1) {
      return memory_.pointer(memory_.element(memory_.pointer(locals, at_.collectible_thread_static_handles), position));
    }
    constexpr int32_t kFirstPosition = 2;
    return memory_.element(elements_of(array_of_arrays(thread)), position - kFirstPosition);
  }

  const MethodTables& types_;
  Fields& fields_;
  MemoryReader& memory_;
  const RuntimeLayout& layout_;
  const StaticsLayout& at_;
};

bool holds_object(const FieldDesc& field) {
  return !field.is_in_image &&
         (field.element_type == ElementType::Class || field.element_type == ElementType::ValueType);
}

}  // namespace

Statics read_core_clr_statics(const Runtime& runtime, const MethodTables& types, Fields& fields) {
  StaticBases bases(types, fields);
  Statics statics{.slots_are_elements = true};
  std::vector<ManagedThread> running = runtime.threads;
  std::erase_if(running, [](const ManagedThread& thread) { return thread.os_id == 0; });
  for (const ManagedThread& thread : running) {
    if (const Address array = bases.array_of_arrays(thread).value_or(0); array != 0) statics.tables.push_back(array);
  }

  const auto add = [&](const MethodTable& type, const FieldDesc& field, MaybeAddress base, Address thread) {
    const Address value = types.memory().pointer(base, field.offset).value_or(0);
    if (!base || value == 0) return;
    statics.slots.push_back({type.address, field.row, *base + field.offset, value, types.is_collectible(type), thread});
  };
  std::unordered_set<Address> seen;
  for (const Address module : runtime.modules) {
    for (const Address handle : read_loaded_types(types.memory(), types.layout(), module)) {
      const auto type = types.read(handle);
      if (!type || type->is_open_or_shared() || !seen.insert(handle).second) continue;
      for (const FieldDesc& field : types.static_fields(*type)) {
        if (!holds_object(field)) continue;
        if (field.is_thread_static) {
          for (const ManagedThread& thread : running) add(*type, field, bases.of_thread(*type, thread), thread.address);
        } else {
          add(*type, field, bases.shared(*type), 0);
        }
      }
    }
  }
  return statics;
}

}  // namespace heaproot
