// One heap under triage, with all that the inspections ask about it worked out once. They share it between threads.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/heaps/loaded_heap.h"
#include "heapgraph/dominators/dominator_tree.h"
#include "heapgraph/object_set.h"
#include "heapgraph/ownership/ownership_tree.h"
#include "heapgraph/process_details.h"

namespace heaproot {

class InspectionContext {
 public:
  InspectionContext(const LoadedHeap& loaded, bool values_wanted, const Work& work);

  const LoadedHeap& heap;
  const HeapGraph& graph;
  /// Both are null if the input is a graph alone.
  const AddressSpace* const memory;
  const ProcessDetails* const details;
  const ThreadStates& threads;
  const bool show_values;
  /// Of two heaps: an empty one and this one. A diff of them thus says which fields hold the heap.
  OwnershipTree owners;
  /// The owner path of each object. That of garbage is kTopPath.
  BulkArray<OwnerPathId> owner_paths;
  const DominatorTree& dominators;

  bool is_live(NodeId node) const { return owner_paths[node] != kTopPath; }
  /// Whether the objects of an owner path hang from the root that stands in for lost ones.
  bool is_under_lost_root(OwnerPathId owner_path) const;

  /// Whether so much waste is worth a finding, for a heap of this size.
  bool is_significant(Bytes bytes) const;

  /// Of the chosen types, garbage included. It costs a step for each type and instance, and a bit for each object.
  ObjectSet instances(const std::function<bool(const TypeInfo&)>& chosen) const;
  ObjectSet live_instances(const std::function<bool(const TypeInfo&)>& chosen) const;

  /// What the field of this name, as in metadata, refers to. kNoNode if it is null or absent.
  NodeId follow(NodeId node, std::string_view field) const;
  /// A Boolean or Int32 field. Nothing if it is absent or was not captured.
  std::optional<int32_t> number(NodeId node, const ValueField& field) const;
  std::optional<int32_t> number(NodeId node, std::string_view field) const;
  /// The start of a string, in quotes. Nothing unless values were asked for.
  std::optional<std::string> text(NodeId node) const;

  /// The start of a string that the program's code has made to name a part of itself, and that is thus no value.
  std::optional<std::string> name_in(NodeId node) const;
  /// Nothing for a folded node of a sample.
  std::optional<Address> address_of(NodeId node) const;

  /// From a root to the type of a live object.
  RetentionPath path_to(NodeId node) const;
  /// The application's last field on that path, or else its last field or its root.
  std::string holder_of(NodeId node) const;
  /// The bytes that `nodes` dominate, each counted once.
  Bytes retained_by(const std::vector<NodeId>& nodes) const;
};

/// The members of `nodes` for which `keep` holds.
ObjectSet filtered(const ObjectSet& nodes, const std::function<bool(NodeId)>& keep);

/// Whether a type is `name` or derives from it. Generic arguments do not count.
bool is_a(const TypeInfo& type, std::string_view name);

}  // namespace heaproot
