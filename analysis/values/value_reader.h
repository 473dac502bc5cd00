// Finds its way through a process's objects and structs by the names of their fields. It only locates values:
// value_text.h spells them.
#pragma once

#include "analysis/heaps/loaded_heap.h"
#include "analysis/heaps/object_values.h"
#include "dumpreader/clr/memory_reader.h"
#include "dumpreader/clr/value_type.h"
#include "heapgraph/framework/item_rules.h"
#include "heapgraph/framework/value_spellings.h"

namespace heaproot {

/// A field or an element, which has not been read yet.
struct Slot {
  Address address = 0;
  /// Null for none.
  const ValueType* type = nullptr;

  /// One that stands for a reference to this object.
  static Slot holding(Address object);
  bool holds_its_address() const { return type != nullptr && type->kind == ValueType::Kind::Class; }
};

/// What a slot holds, or refers to.
struct Place {
  /// Null if it cannot be read.
  const ValueType* type = nullptr;
  /// Of its first field.
  Address data = 0;
  /// 0 unless it is an object, which may be a boxed struct.
  Address object = 0;

  bool is(ValueType::Kind kind) const { return type != nullptr && type->kind == kind; }
  bool is_null() const { return is(ValueType::Kind::Reference); }
};

/// What the catalogue says about a ValueType.
struct TypeLore {
  /// Without generic arguments, and without namespaces.
  std::string bare_name;
  std::string short_name;
  /// As in the source, for each of the type's fields.
  std::vector<std::string> field_names;
  const KnownSpelling* spelling = nullptr;
  const ItemRule* item_rule = nullptr;
  bool is_delegate = false;
};

/// For one thread. The heap must have `memory`.
class ValueReader {
 public:
  explicit ValueReader(const LoadedHeap& given_heap);

  Place object_at(Address address);
  Place open(Slot slot);
  /// 0 unless the slot refers to an object. It reads less than `open`.
  Address target_of(Slot slot);

  /// Of .NET's own types, a property's name finds its field too. An inner value's fields are a Nullable's.
  std::optional<Slot> field(const Place& place, std::string_view name);
  /// The same for a dotted path. A slot without a type means that the way there is null or unreadable.
  std::optional<Slot> field_at(Place place, std::string_view path);

  /// Of an array or a string.
  std::optional<uint32_t> length(const Place& place);
  Slot element(const Place& array, uint64_t index) const;
  /// Of a primitive or an enum, not extended by its sign.
  std::optional<uint64_t> bits(const Place& place);
  std::optional<uint64_t> bits_at(const Place& place, std::string_view path);
  /// The start of a string or an array of characters.
  std::optional<std::string> characters(const Place& place, size_t count);

  const TypeLore& lore(const ValueType& type);
  /// The name of the method that a delegate calls. Empty if it is unknown.
  const std::string& method_of(const Place& delegate);

  const LoadedHeap& heap;
  MemoryReader memory;

 private:
  std::unordered_map<Address, const ValueType*> types_;
  std::unordered_map<const ValueType*, TypeLore> lore_;
  std::unordered_map<Address, std::string> methods_;
};

/// Fails unless the user has asked for values, and the input has them. `what` needs them: "--where".
Status require_values(const LoadedHeap& heap, bool show_values, std::string_view what);

}  // namespace heaproot
