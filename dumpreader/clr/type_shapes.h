// What a heap walk needs to know of each type: how big its objects are and where their references lie.
#pragma once

#include <deque>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "dumpreader/clr/runtime.h"
#include "dumpreader/clr/type_system.h"

namespace heaproot {

struct TypeShape {
  /// Dense, in the order of discovery, which varies from run to run.
  uint32_t index = 0;
  uint32_t base_size = 0;
  uint32_t component_size = 0;
  bool is_free = false;
  bool is_array = false;
  Address method_table = 0;
  /// The object that instances of a collectible type keep alive, or 0.
  Address loader_allocator = 0;
  /// From the object's start, or in an array from each element's start.
  std::vector<uint32_t> reference_offsets;
};

/// A runtime's part in that. It is given the reader, because shapes are looked up on any thread.
struct RuntimeShape {
  TypeOutline outline;
  Address loader_allocator = 0;
};
using ShapeReader = std::optional<RuntimeShape> (*)(MemoryReader& memory, const Runtime& runtime, Address method_table);

/// Safe from several threads. A shape never moves.
class TypeShapes {
 public:
  /// `runtime` must outlive it.
  TypeShapes(const AddressSpace& memory, const Runtime& runtime, ShapeReader read);

  /// Null unless `method_table` is a type that objects can have.
  const TypeShape* find(Address method_table);

  /// Those found so far. Not while another thread may call `find`.
  const std::deque<TypeShape>& all() const { return shapes_; }

 private:
  const TypeShape* add(TypeShape shape);

  std::mutex mutex_;
  MemoryReader memory_;
  const Runtime& runtime_;
  ShapeReader read_;
  std::deque<TypeShape> shapes_;
  std::unordered_map<Address, const TypeShape*> by_method_table_;
};

}  // namespace heaproot
