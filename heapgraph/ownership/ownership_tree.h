// Who holds each live object, in terms that stay the same from one heap to the next.
//
// An owner path is a chain of steps from a root, such as `static Program.s_shop -> Shop._carts -> [value]`. It names
// roots, types and fields but no addresses, it leaves out the private structure of containers, and it takes a chain of
// linked objects as one step. Every live object is assigned to exactly one owner path, so the same path can be measured
// in each heap of a series, and the measures of all paths add up to the live heap.
//
// A singleton of a dependency injection container starts paths of its own, as a root does. Apart from that the paths
// form a spanning tree of the graph, so an object is assigned beneath everything that dominates it.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "heapgraph/framework/containers.h"
#include "heapgraph/path_step.h"

namespace heaproot {

using OwnerPathId = uint32_t;
using StepId = uint32_t;
/// Index into OwnershipTree::types.
using NameId = uint32_t;

/// The empty path, above the roots. It also stands for "no path".
inline constexpr OwnerPathId kTopPath = 0;
inline constexpr NameId kNoName = UINT32_MAX;

struct NamedType {
  std::string name;
  std::string source_name;
  /// The first type with this source name, which identifies it from build to build.
  NameId identity = 0;
  bool in_application = false;
  bool is_array = false;
  bool is_load_context = false;
  bool is_emitted = false;
  ContainerKind container;
  /// As in TypeInfo.
  uint32_t base_size = 0;
  uint32_t element_size = 0;
};

/// The last step of an owner path.
struct OwnerStep : PathStep {
  /// For a field, the identity of the type that has it. For other roots, of the type that they point at.
  NameId holder = kNoName;
  /// For content that is itself a container, its family. A list among other objects thus has a path of its own.
  Family content_family = Family::None;
  /// See `is_borrowed_reference`. It gets only the objects that nothing else reaches.
  bool is_borrowed = false;
};

/// What is assigned to one owner path in one heap.
struct Measure {
  /// With the private structure of the containers among them.
  Bytes bytes = 0;
  uint64_t objects = 0;
  /// How many references the path's last step made, whichever path their targets were assigned to.
  uint64_t references = 0;
  /// Of `objects`, those that the step itself refers to: the lists, without their arrays.
  uint64_t direct_objects = 0;
  /// Of the containers here, where they can be counted.
  uint64_t entries = 0;
  /// In a sample: direct objects that may belong to another path.
  uint64_t doubtful_objects = 0;
  /// The native blocks that the objects hold.
  Bytes native = 0;

  /// What fields are blamed and ranked by.
  Bytes weight() const { return bytes + native; }
  Measure& operator+=(const Measure& other);
};

/// A figure in the first heap and in the last.
using BeforeAfter = std::array<uint64_t, 2>;

/// The part of an owner path's objects that has one type.
struct TypeShare {
  NameId type = 0;
  BeforeAfter count{};
  BeforeAfter bytes{};
  BeforeAfter direct_objects{};
  /// Sums, for the spread of the sizes.
  std::array<double, 2> squared_sizes{};
  /// The size of the largest.
  BeforeAfter largest{};
  /// The first of the objects, in the first heap.
  NodeId example = kNoNode;
  BeforeAfter native{};
};

/// References that one path's last step makes to objects that were assigned to another path, their `owner`.
struct SharedReferences {
  OwnerPathId owner = 0;
  BeforeAfter count{};
  /// Of those objects. Sorted.
  std::vector<NameId> types;
};

struct OwnerPath {
  OwnerPathId parent = kTopPath;
  StepId step = 0;
  /// Whether `Measure::entries` means anything.
  bool has_entries = false;
  /// Whether the step leads to the nodes of a container rather than to the container.
  bool leads_to_parts = false;
  /// Whether the step leads from a pool's buffer to what a renter left in it.
  bool is_left_in_pool = false;
  /// If the objects here are a pool's own structure or its buffers.
  const KnownPool* pool = nullptr;
  /// The field by which the objects here lead to more of their kind that nothing else holds, or 0.
  StepId chain_step = 0;
  /// One for each heap.
  std::vector<Measure> measures;
  std::vector<TypeShare> types;
  std::vector<SharedReferences> shared;
  std::vector<OwnerPathId> children;

  /// Adds one if there is none, in time linear in `types`.
  TypeShare& share_of(NameId type);
  /// Adds those that are missing, all at once.
  void add_shares(std::vector<NameId> of_types);
  void add_shared(OwnerPathId owner, std::span<const NameId> of_types, BeforeAfter count);
  /// The type of most of its direct objects, or of most of those that came or went. kNoName if it has no objects.
  NameId main_type() const;
};

struct OwnershipTree {
  size_t heap_count = 0;
  /// Whether any heap is a sample, and whether any was scaled up from one: see Sampling.
  bool sampled = false;
  bool scaled = false;
  /// Whether every heap knows its native blocks. If not, none counts in any.
  bool knows_native = false;
  std::vector<NamedType> types;
  std::vector<OwnerStep> steps;
  std::vector<OwnerPath> paths;
  /// For the path of each singleton, steps that lead to it from a GC root.
  std::map<OwnerPathId, std::vector<StepId>> chains_to_services;

  const OwnerStep& step_of(OwnerPathId path) const { return steps[paths[path].step]; }
  /// The first step of a path that is not the top. O(its length).
  const OwnerStep& root_of(OwnerPathId path) const;
  /// `path` and the shorter ones that it continues, from the root down.
  std::vector<OwnerPathId> lineage(OwnerPathId path) const;
  /// From a GC root, also for a path that starts at a singleton.
  RetentionPath steps_to(OwnerPathId path) const;
  /// Adds the last step of `path`, or if that is a singleton, the chain to it and its type.
  void append_step(OwnerPathId path, RetentionPath& to) const;
  /// `path` and all that continue it, each after its parent.
  std::vector<OwnerPathId> subtree(OwnerPathId path) const;
  bool is_within(OwnerPathId path, OwnerPathId ancestor) const;
  /// The path itself, or for the content of a collection, the path of the field that holds the collection.
  OwnerPathId nearest_field(OwnerPathId path) const;
  /// For each path, whether any of its steps holds its objects only while some code runs.
  std::vector<bool> passing_paths() const;

  /// For each path, the highest one that its objects keep alive by pointing back at their holders, or else the path
  /// itself. Whoever holds a timer whose callback captures the timer's owner, for example, holds that owner too.
  /// `end` is 0 for the first heap and 1 for the last.
  std::vector<OwnerPathId> highest_kept_alive(size_t end) const;
};

}  // namespace heaproot
