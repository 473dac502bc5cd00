// What objects hold besides references: numbers, strings and arrays of numbers. Values may be secrets, so this is the
// only code that reads them for display, and it runs only when the user asks for them.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "dumpreader/sources/address_space.h"
#include "heapgraph/heap_graph.h"

namespace heaproot {

struct PointerValue {
  Address address = 0;

  bool operator==(const PointerValue&) const = default;
};

/// A field or an element of a primitive type. A character is its code.
using ScalarValue = std::variant<bool, int64_t, uint64_t, double, PointerValue>;

/// A scalar as JSON and SQL can hold it: a pointer, NaN and the infinities are text.
using PortableValue = std::variant<bool, int64_t, uint64_t, double, std::string>;
PortableValue portable(const ScalarValue& value);

/// `name` is that of the type, as in `ValueField`. Nothing for one that is no primitive.
std::optional<ScalarValue> decode_scalar(std::string_view name, uint64_t bits);
/// 0 for one that is no primitive.
size_t scalar_size(std::string_view type, unsigned pointer_size);

struct ObjectContents {
  /// The start of a string or of an array of characters, or the first elements of another array.
  std::variant<std::string, std::vector<ScalarValue>> start;
  /// Whether there is more.
  bool cut = false;

  /// Null for elements.
  const std::string* text() const { return std::get_if<std::string>(&start); }
};

/// Each gives nothing for what it cannot read or decode. Safe from several threads.
class ObjectValues {
 public:
  ObjectValues(const HeapGraph& graph, const AddressSpace& memory) : graph_(graph), memory_(memory) {}

  std::optional<ScalarValue> field(NodeId node, const ValueField& field) const;
  std::optional<ObjectContents> contents(NodeId node, size_t most_characters, size_t most_elements) const;

 private:
  std::optional<ScalarValue> scalar(Address address, std::string_view type) const;
  /// Of at most 8 bytes.
  std::optional<uint64_t> unsigned_at(Address address, size_t size) const;

  const HeapGraph& graph_;
  const AddressSpace& memory_;
};

}  // namespace heaproot
