// The catalogue: what heaproot knows about the types of .NET and of common libraries, as tables. It goes by names
// alone. To teach heaproot a container or a pool, add a row to catalogue.cpp and a case to its test. Known leaks
// are rows of known_holders.cpp.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "heapgraph/framework/leak_shapes.h"
#include "heapgraph/framework/well_known.h"
#include "heapgraph/path_step.h"

namespace heaproot {

/// Containers that hold their entries in the same way, and leak for the same reasons.
enum class Family : uint8_t {
  None,
  Array,
  List,
  Dictionary,
  Set,
  Queue,
  LinkedList,
  Collection,
  StringBuilder,
  Stream,
  Delegate,
  Channel,
  MemoryCache,
  Cancellation,
  Timers,
  Task,
  Semaphore,
  ThreadLocal,
};

struct KnownFamily {
  Family family;
  const LeakShape* shape;
  /// Whether containers of other families are built from it, so that inside them it is private structure.
  bool is_building_block = false;
};

enum class ContainerRole : uint8_t {
  /// The object that the user's field points at.
  Whole,
  /// A node, segment or bucket. Code outside may point at one, but the container is what owns it.
  Part,
  /// A part of which there is one for each entry, so that counting them counts the entries.
  Entry,
  /// A part whose own collections are the user's data rather than more private structure.
  Leaf,
};

enum class CountFormula : uint8_t {
  None,
  /// The first field.
  Plain,
  /// The first field less the second.
  Difference,
  /// For the node of a tree: one entry, unless it is the empty node.
  OneUnlessZero,
  /// Tail, head and mask of a ConcurrentQueue's segment. Freezing one adds twice its capacity to the tail.
  QueueSegment,
};

/// The 32-bit fields in which a container keeps its number of entries.
struct CountFields {
  CountFormula formula = CountFormula::None;
  std::array<std::string_view, 3> fields;
};

/// A .gcdump names a nested type without its outer one. Its arity and assembly tell which is meant.
struct NestedType {
  std::string_view name;
  size_t arity = 0;
  std::string_view assembly = well_known::kCoreLibrary;
};

struct KnownContainer {
  /// Without generic arguments. A row of a nested type overrules `nested_types_are_parts`.
  std::string_view name;
  Family family = Family::None;
  ContainerRole role = ContainerRole::Whole;
  CountFields count;
  std::vector<NestedType> nested;
  bool nested_types_are_parts = true;
  /// Whether it has each entry in a list, and again in a dictionary.
  bool has_index = false;
};

/// For the containers that have no row.
struct ContainerNamespace {
  /// With its final dot.
  std::string_view prefix;
  Family family;
  bool nested_types_are_parts;
};

/// A container's field that holds the user's data. All its other fields are private structure.
struct ContentField {
  /// None if containers of every family use the name.
  Family family;
  std::string_view field;
  /// None if what follows the field is private structure, whatever names it has.
  StepRole role;
};

/// A pool of buffers, which keeps them on purpose. In the patterns, * stands for any text.
struct KnownPool {
  /// "Namespace.Type.field", for all the fields of the pool's own types.
  std::string_view field;
  /// Those types. With the collections and arrays that they refer to, they are all that the pool answers for.
  std::string_view own_types;
  const LeakShape* shape;
};

const KnownFamily& known_family(Family family);
std::span<const KnownContainer> known_containers();
/// Null if `name`, which has no generic arguments, has no row.
const KnownContainer* find_container(std::string_view name);
std::span<const ContainerNamespace> container_namespaces();
/// The first that fits a field decides.
std::span<const ContentField> content_fields();

/// The pool that this field belongs to, or null.
const KnownPool* known_pool(const FieldName& field);

/// Whether the field only refers to something that another field owns, as a CancellationToken does to its source.
bool is_borrowed_reference(const FieldName& field);

/// Whether an assembly or a namespace is part of .NET or of Microsoft's frameworks on top of it.
bool is_framework_name(std::string_view name);

}  // namespace heaproot
