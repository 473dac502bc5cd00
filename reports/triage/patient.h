// One heap, with all that the inspections ask about it worked out once.
#pragma once

#include <functional>

#include "analysis/heaps/loaded_heap.h"
#include "heapgraph/diff/growth_diff.h"
#include "heapgraph/diff/shape_recognition.h"
#include "heapgraph/dominator_tree.h"
#include "heapgraph/process_details.h"
#include "heapgraph/step_labels.h"
#include "reports/triage/finding.h"

namespace heaproot {

/// Objects of one kind, summed up.
struct Crowd {
  uint64_t count = 0;
  Bytes bytes = 0;
  NodeId example = kNoNode;

  void add(NodeId node, uint64_t more, Bytes size) {
    count += more;
    bytes += size;
    example = std::min(example, node);
  }
};

class Patient {
 public:
  Patient(LoadedHeap& heap, bool values_wanted, const Work& work);

  const HeapGraph& graph;
  /// Both are null if the input is a graph alone.
  const AddressSpace* const memory;
  const ProcessDetails* const details;
  const bool show_values;
  const DominatorTree& dominators;
  /// This heap is its last, and its first is empty.
  OwnershipTree owners;
  /// Garbage is at the top.
  BulkArray<OwnerPathId> places;

  bool is_live(NodeId node) const { return places[node] != kTopPath; }
  /// Whether the objects of a place hang from the root that stands in for lost ones.
  bool is_under_lost_root(OwnerPathId place) const;

  /// Enough memory to trouble someone about: 5 MB, and a twentieth of the live heap.
  bool matters(Bytes bytes) const;

  /// In address order, garbage included. O(nodes) unless no type is chosen.
  std::vector<NodeId> instances(const std::function<bool(const TypeInfo&)>& chosen) const;
  std::vector<NodeId> live_instances(const std::function<bool(const TypeInfo&)>& chosen) const;

  /// What the field of this name, as in metadata, refers to. kNoNode if it is null or absent.
  NodeId follow(NodeId node, std::string_view field) const;
  /// A Boolean or Int32 field. Nothing if it is absent or was not captured.
  std::optional<int32_t> number(NodeId node, const ValueField& field) const;
  std::optional<int32_t> number(NodeId node, std::string_view field) const;
  /// The start of a string, in quotes. Nothing unless values were asked for.
  std::optional<std::string> text(NodeId node) const;

  /// From a root to the type of a live object.
  RetentionPath path_to(NodeId node) const;
  /// The application's last field on that path, or else its last field or its root.
  std::string holder_of(NodeId node) const;
  /// The bytes that `nodes` dominate, each counted once.
  Bytes retained_by(const std::vector<NodeId>& nodes) const;
};

/// Whether a type is `name` or derives from it. Generic arguments do not count.
bool is_a(const TypeInfo& type, std::string_view name);

/// The entries of a map from keys to crowds, the one with the most of `measure` first.
template <typename Key>
std::vector<std::pair<Key, Crowd>> largest_first(const std::map<Key, Crowd>& crowds, uint64_t Crowd::* measure) {
  std::vector<std::pair<Key, Crowd>> sorted(crowds.begin(), crowds.end());
  std::ranges::stable_sort(sorted, std::greater(), [&](const auto& entry) { return entry.second.*measure; });
  return sorted;
}

/// The most lines of evidence in a finding, and the most findings of one inspection.
inline constexpr size_t kMostExamples = 5;

}  // namespace heaproot
