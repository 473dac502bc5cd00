// Every object of a heap and every reference between them, as parallel arrays: mostly 6 bytes an object, 5 an edge.
// It holds names but no values, and knows nothing of the CLR's structures. Garbage is in it; free space is not.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/narrow_array.h"
#include "base/result.h"
#include "dumpreader/clr/assembly_location.h"
#include "heapgraph/address_map.h"
#include "heapgraph/edge_starts.h"
#include "heapgraph/memory_account.h"

namespace heaproot {

using TypeId = uint32_t;
/// An index into the `links` of the referring object's type.
using Label = uint16_t;

/// Whose code something is. docs/application-code.md says how it is told.
enum class Origin : uint8_t { Application, Library, Framework };

/// What decided an assembly's origin. Defined in heapgraph/origin/evidence.h.
enum class OriginEvidence : uint8_t;

struct AssemblyOrigin {
  std::string name;
  Origin origin = Origin::Application;
  OriginEvidence evidence{};
  /// Empty for the shared framework, and if the input does not say.
  AssemblyLocation location;
  /// The loaded assemblies, other than the framework's, that it was built against. Empty in the same cases.
  std::vector<std::string> references;

  bool operator==(const AssemblyOrigin&) const = default;
};

/// Of a Link, a TypeInfo or a Root.
Origin origin_of(const auto& code) {
  if (code.in_application) return Origin::Application;
  return code.in_library ? Origin::Library : Origin::Framework;
}

/// Whether the application or a library declares it. Such a field is never private structure of a container of .NET.
bool is_outside_framework(const auto& code) { return origin_of(code) != Origin::Framework; }

enum class LinkKind : uint8_t {
  Field,
  /// An array's element, or with a `path`, a field of a struct that is one.
  Element,
  /// A static of a collectible type, held by one of the runtime's arrays.
  Static,
  /// From the key of a dependent handle to its value. The names are those of the field that holds the table, if any.
  Dependent,
  /// From an instance of a collectible type to what keeps the type loaded.
  LoaderAllocator,
};

/// One way in which objects of a type refer to others.
struct Link {
  LinkKind kind = LinkKind::Field;
  /// From the object or element to the reference, as in metadata: "_entry.Session".
  std::string path;
  /// The end of `path` that a developer would recognise, and the source name of the type that declares it.
  std::string declaring_type;
  std::string field;
  /// Whether `declaring_type` is the application's, or a library's. With neither, it is the framework's.
  bool in_application = false;
  bool in_library = false;
  /// Whether only a constructor can store here: the field is `readonly`, or lies in a struct that is held by such a
  /// field. False for an element, and if the input does not say.
  bool is_readonly = false;
  /// Of `declaring_type`. Empty if unknown.
  std::string assembly;

  auto operator<=>(const Link&) const = default;
};

/// A field that holds no reference.
struct ValueField {
  std::string path;
  /// "Int32" and the like, or "struct" or "pointer".
  std::string type;
  /// From the object's start.
  uint32_t offset = 0;

  auto operator<=>(const ValueField&) const = default;
};

struct TypeInfo {
  /// As ClrMD spells it. Types of different assemblies may share a name.
  std::string name;
  /// The same, but with closures and state machines named after their methods. Stable across builds.
  std::string source_name;
  std::string assembly;
  bool in_application = false;
  bool is_array = false;
  /// Made with Reflection.Emit.
  bool is_emitted = false;
  /// From the nearest, without System.Object.
  std::vector<std::string> base_types;
  /// An array of n elements has `base_size + n * element_size` bytes.
  uint32_t base_size = 0;
  uint32_t element_size = 0;
  std::vector<Link> links;
  std::vector<ValueField> value_fields;
  /// With neither this nor `in_application`, it is the framework's.
  bool in_library = false;
  /// For the box of an async method, which is a type of .NET: the assembly of the method, whose origin it takes.
  std::string method_assembly;

  auto operator<=>(const TypeInfo&) const = default;
};

enum class RootKind : uint8_t { Static, ThreadStatic, Handle, Finalizer, Stack, Other };

/// The spelling in JSON.
std::string_view root_kind_name(RootKind kind);

/// A root owns only what no root of an earlier tier reaches.
enum class RootTier : uint8_t {
  /// Statics, thread statics and handles.
  Precise,
  /// The finalization queue, and the runtime's own arrays of statics and literals.
  Runtime,
  /// Words that look like references.
  Conservative,
};

/// The root of literals and Type objects, which the runtime never collects.
inline constexpr std::string_view kFrozenHeapName = "frozen heap";

/// One static field, all handles of one kind, or one thread's stack.
struct Root {
  RootKind kind = RootKind::Other;
  RootTier tier = RootTier::Precise;
  /// Statics only.
  std::string declaring_type;
  /// The field as in metadata, or else a description such as "pinned handle".
  std::string name;
  /// Stacks only.
  uint32_t thread_id = 0;
  bool in_application = false;
  std::vector<NodeId> targets;
  /// Statics only, and as in `Link`.
  bool in_library = false;
  bool is_readonly = false;
  std::string assembly;
  /// Stacks only: for those of `targets` for which it is known, the method whose frame holds it.
  std::map<NodeId, std::string> methods;
  /// The lost root only: how many objects no other root reaches.
  uint64_t unknown_objects = 0;
};

/// How many entries a collection says it has.
struct EntryCount {
  NodeId node = 0;
  uint32_t count = 0;
};

/// The native blocks that one live object holds, directly or through others. The link is inferred from words that look
/// like pointers.
struct NativeHolding {
  NodeId node = 0;
  uint64_t blocks = 0;
  Bytes bytes = 0;
};

/// How a graph stands for a heap with more objects than it has nodes.
struct Sampling {
  /// Nodes below this are single objects with addresses. Each of the others stands for objects of one type, and has
  /// their sizes, entries and references added up.
  NodeId kept = 0;
  /// Objects for each node.
  std::vector<uint32_t> counts;
  /// For each folded node, the standard deviation of its objects' sizes. May be empty.
  std::vector<uint32_t> size_deviations;
  /// References for each edge. If empty, an edge stands for as many as its target does objects.
  std::vector<uint32_t> edge_weights;
  /// What the instances of each type name retained in the whole heap. May be empty.
  std::map<std::string, Bytes> retained_by_type;
  /// Whether counts and sizes were multiplied up from a sample rather than added up, so that no total is exact.
  bool scaled = false;
};

/// Fails with `LimitExceeded` if a graph cannot hold so many.
Status check_graph_size(uint64_t objects, uint64_t references);

struct HeapGraph {
  std::vector<TypeInfo> types;
  /// Sorted by tier.
  std::vector<Root> roots;
  /// Sorted by name, and each name once.
  std::vector<AssemblyOrigin> assemblies;

  /// TypeIds.
  NarrowArray node_types;
  SizeArray sizes;
  /// The edges of node n are first_edge[n] to first_edge[n + 1].
  EdgeStarts first_edge;
  BulkArray<NodeId> targets;
  NarrowArray labels;

  AddressMap addresses;
  /// Sorted by node.
  std::vector<EntryCount> entry_counts;
  unsigned pointer_size = 8;
  /// Absent if each node is one object.
  std::optional<Sampling> sampling;
  /// Absent if the input knows only the managed heap.
  std::optional<MemoryAccount> memory;
  /// Sorted by node.
  std::vector<NativeHolding> native;

  /// Sizes the arrays for nodes and edges, as wide as `types` need. The caller fills them, and sets `first_edge` for
  /// one node past the last.
  void allocate(NodeId nodes, EdgeId edges, PageUse use = PageUse::InOrder);
  Bytes array_bytes() const;

  NodeId node_count() const { return static_cast<NodeId>(node_types.size()); }
  const TypeInfo& type_of(NodeId node) const { return types[node_types[node]]; }
  std::span<const NodeId> references(NodeId node) const {
    return {targets.data() + first_edge[node], targets.data() + first_edge[node + 1]};
  }
  /// The node whose edge it is. O(log n).
  NodeId holder_of(EdgeId edge) const;
  /// `edge` is one of `node`'s.
  const Link& link_of(NodeId node, EdgeId edge) const { return type_of(node).links[labels[edge]]; }

  /// How many objects a node stands for, and how many references an edge does.
  uint32_t count_of(NodeId node) const { return sampling ? sampling->counts[node] : 1; }
  uint32_t weight_of(EdgeId edge) const {
    return !sampling || sampling->edge_weights.empty() ? count_of(targets[edge]) : sampling->edge_weights[edge];
  }
  bool is_folded(NodeId node) const { return sampling && node >= sampling->kept; }
  uint64_t object_count() const;
  /// The sum of the squares of a node's objects' sizes.
  double squared_sizes_of(NodeId node) const;

  /// A folded node has the address 0. These three cost O(log n).
  Address address_of(NodeId node) const { return is_folded(node) ? 0 : addresses.address_of(node, sizes); }
  /// The object that covers `address`, or kNoNode.
  NodeId node_at(Address address) const;
  std::optional<uint32_t> entry_count(NodeId node) const;

  bool knows_native_blocks() const { return memory && memory->malloc.blocks_read; }
  /// O(log n).
  NativeHolding native_of(NodeId node) const;
};

}  // namespace heaproot
