// The runtime's record of a type: MethodTable, EEClass and FieldDesc. Names are left to TypeNames.
#pragma once

#include <optional>
#include <vector>

#include "dumpreader/clr/layout.h"
#include "dumpreader/clr/memory_reader.h"
#include "dumpreader/clr/type_system.h"

namespace heaproot {

struct MethodTable {
  Address address = 0;
  uint32_t flags = 0;
  uint32_t base_size = 0;
  uint32_t type_def_row = 0;
  Address parent = 0;
  Address canonical = 0;
  Address ee_class = 0;
  /// The state of a suspended method that the runtime itself makes async. Such types have no metadata, and share one
  /// EEClass.
  bool is_continuation = false;

  uint32_t component_size() const { return has_components() ? flags & 0xFFFF : 0; }
  bool has_components() const { return (flags & 0x80000000) != 0; }
  bool has_references() const { return (flags & 0x01000000) != 0; }
  bool is_array() const { return (flags & 0xC0000) == 0x80000; }
  /// One dimension, counted from zero.
  bool is_vector() const { return is_array() && (flags & 0x20000) != 0; }
  bool is_value_type() const { return (flags & 0xC0000) == 0x40000; }
  bool is_generic() const { return !has_components() && (flags & 0x30) != 0; }
  /// A generic definition, or the stand-in that instantiations share code through. Neither has statics.
  bool is_open_or_shared() const { return (flags & 0x20000000) != 0 || (!has_components() && (flags & 0x20) != 0); }
};

struct FieldDesc {
  uint32_t row = 0;
  /// From the first field of the object or struct, or from the base of the type's statics.
  uint32_t offset = 0;
  ElementType element_type{};
  bool is_thread_static = false;
  bool is_in_image = false;
};

class MethodTables {
 public:
  MethodTables(MemoryReader& memory, const RuntimeLayout& layout) : memory_(memory), layout_(layout) {}

  MemoryReader& memory() const { return memory_; }
  const RuntimeLayout& layout() const { return layout_; }

  /// Nothing unless `address` is a MethodTable whose EEClass points back at it, which stray words never are. If the
  /// EEClass was not captured, that of the base type must do.
  std::optional<MethodTable> read(Address address) const;

  TypeOutline outline(const MethodTable& type) const;

  /// The module whose metadata defines the type.
  MaybeAddress defining_module(const MethodTable& type) const;
  /// The module that owns the type's statics and decides its lifetime.
  MaybeAddress loader_module(const MethodTable& type) const;
  bool is_collectible(const MethodTable& type) const;
  /// The LoaderAllocator object that a collectible type's instances keep alive.
  MaybeAddress loader_allocator(const MethodTable& type) const;

  MaybeAddress element_type(const MethodTable& array) const;
  std::vector<Address> generic_arguments(const MethodTable& type) const;

  /// Those that the type itself declares.
  std::vector<FieldDesc> instance_fields(const MethodTable& type) const;
  std::vector<FieldDesc> static_fields(const MethodTable& type) const;

  /// On runtimes without auxiliary data: the address of the members that follow the vtable and the optional slots.
  MaybeAddress optional_members(const MethodTable& type) const;

 private:
  bool is_confirmed(Address method_table) const;
  bool is_continuation(Address method_table, Address parent) const;
  uint32_t overflowed_row(const MethodTable& type) const;
  Address optional_slot(const MethodTable& type, int index) const;
  uint32_t field_count(const MethodTable& type, int offset) const;
  uint32_t own_instance_field_count(const MethodTable& type) const;
  std::vector<FieldDesc> fields(const MethodTable& type, uint32_t first, uint32_t count) const;

  MemoryReader& memory_;
  const RuntimeLayout& layout_;
};

}  // namespace heaproot
