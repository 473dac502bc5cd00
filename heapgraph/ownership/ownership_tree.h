// Every live object of one or more heaps, filed under exactly one "place": a path of fields from a root, with the
// plumbing of containers and the repeats of chains folded away. Places are named by roots, types and fields and never
// by addresses, so the same place can be measured in each heap.
//
// The places form a spanning tree of the graph, so an object is always filed beneath everything that dominates it.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "heapgraph/heap_graph.h"
#include "heapgraph/ownership/idioms.h"

namespace heaproot {

using PlaceId = uint32_t;
using StepId = uint32_t;
/// Index into OwnershipTree::types.
using NameId = uint32_t;

inline constexpr PlaceId kTopPlace = 0;
inline constexpr NameId kNoName = UINT32_MAX;

struct NamedType {
  std::string name;
  std::string source_name;
  /// The first type with this source name, which identifies it from build to build.
  NameId identity = 0;
  bool in_application = false;
  bool is_load_context = false;
  bool is_emitted = false;
  Idiom idiom;
};

enum class StepKind : uint8_t {
  Root,
  /// A named field of `holder`.
  Field,
  /// A named reference that is no field of the object that it starts from: a collectible static, a weak table's value.
  Attached,
  /// What a container holds: "[value]".
  Payload,
};

/// How a place is reached from its parent.
struct Step {
  StepKind kind = StepKind::Root;
  /// "static Shop.Program.s_carts", "Shop.Cart._items", "[value]", "strong handle".
  std::string label;
  /// "Shop.Cart._items". Empty if no field is involved.
  std::string field;
  bool in_application = false;
  /// For a field, the identity of the type that has it. For handles and stacks, of the type that they point at.
  NameId holder = kNoName;
  RootKind root_kind = RootKind::Other;
  RootTier tier = RootTier::Precise;
  LinkKind link_kind = LinkKind::Field;
};

/// What is filed in one place in one heap.
struct Measure {
  Bytes bytes = 0;
  uint64_t objects = 0;
  /// References that the step made, and the objects that it filed here directly.
  uint64_t references = 0;
  uint64_t heads = 0;
  /// Of the containers here, where they can be counted.
  uint64_t entries = 0;
  /// In a sample: heads that may belong to another place.
  uint64_t doubtful_heads = 0;

  Measure& operator+=(const Measure& other);
};

/// In the first and in the last heap.
using Pair = std::array<uint64_t, 2>;

struct TypeShare {
  NameId type = 0;
  Pair count{};
  Pair bytes{};
  Pair heads{};
  /// Sums, for the spread of the sizes.
  std::array<double, 2> squared_sizes{};
  /// The first of the objects, in the first heap.
  NodeId example = kNoNode;
};

/// References made by one place's step to objects that are filed in another.
struct SharedReferences {
  PlaceId owner = 0;
  Pair count{};
};

struct Place {
  PlaceId parent = kTopPlace;
  StepId step = 0;
  /// Whether `Measure::entries` means anything.
  bool has_entries = false;
  /// Whether the step leads to the nodes of a container rather than to the container.
  bool leads_to_parts = false;
  /// The field by which the objects here lead to more of their kind that nothing else holds, or 0.
  StepId chain_step = 0;
  /// One for each heap.
  std::vector<Measure> measures;
  std::vector<TypeShare> types;
  std::vector<SharedReferences> shared;
  std::vector<PlaceId> children;

  TypeShare& share_of(NameId type);
  void add_shared(PlaceId owner, Pair count);
};

struct OwnershipTree {
  size_t heap_count = 0;
  /// Whether any heap is a sample, and whether any was scaled up from one: see Sampling.
  bool sampled = false;
  bool scaled = false;
  std::vector<NamedType> types;
  std::vector<Step> steps;
  std::vector<Place> places;

  const Step& step_of(PlaceId place) const { return steps[places[place].step]; }
  /// From a root's place down to `place`.
  std::vector<PlaceId> lineage(PlaceId place) const;
  /// The labels of the lineage.
  std::vector<std::string> path_of(PlaceId place) const;
  /// `place` and all beneath it, each after its parent.
  std::vector<PlaceId> subtree(PlaceId place) const;
  bool is_within(PlaceId place, PlaceId ancestor) const;

  /// For each place, the highest one whose objects its own keep alive through references back up, in the first (0) or
  /// last (1) heap: whoever holds a timer whose callback captures its owner holds the owner. Otherwise itself.
  std::vector<PlaceId> held_through(size_t end) const;
};

}  // namespace heaproot
