// What an index stores after its snapshot. All of it can be worked out from the snapshot, and is when the version
// differs. So any change to these records, or to how dominators are grouped or owners are chosen, needs only a new
// kIndexVersion.
#pragma once

#include "heapgraph/dominators/dominator_groups.h"
#include "heapgraph/ownership/ownership_tree.h"
#include "heapgraph/type_totals.h"

namespace heaproot {

inline constexpr uint32_t kIndexVersion = 1;
/// Small enough that reading the blocks of a hundred objects takes no time to speak of.
inline constexpr NodeId kNodesPerIndexBlock = 4096;
/// As deep as the figure of dominators goes.
inline constexpr uint32_t kIndexedDepth = 16;

/// After these come two for each of the snapshot's blocks of nodes: its part of the dominator tree, and its referrers.
enum IndexBlock : uint8_t { kSummaryBlock, kTypesBlock, kGroupsBlock, kOwnersBlock, kFixedIndexBlocks };

struct IndexSummary {
  uint64_t live_objects = 0;
  /// Of the roots, and then of the top.
  std::vector<Bytes> retained_by_roots;
  std::vector<NodeId> native_nodes;
  std::vector<Bytes> native_bytes;
  /// Of each block that starts with an object that has one.
  std::vector<Address> first_addresses;
  ObjectCounts counts;
};

/// TypeTotal as a snapshot stores it lacks what is retained.
struct IndexedType : TypeTotal {};

void transfer(auto& archive, IndexSummary& it) {
  archive(it.live_objects, it.retained_by_roots, it.native_nodes, it.native_bytes, it.first_addresses,
          it.counts.by_type, it.counts.bytes);
}
void transfer(auto& archive, IndexedType& it) { archive(it.name, it.count, it.bytes, it.retained, it.retained_native); }
/// Children and depths follow from the parents.
void transfer(auto& archive, DominatorGroup& it) {
  archive(it.parent, it.largest, it.count, it.bytes, it.retained_objects, it.retained, it.retained_native, it.weight,
          it.uncertain);
}

// Of the owners, only what says why the objects of a type are alive.
void transfer(auto& archive, NamedType& it) { archive(it.name, it.source_name); }
void transfer(auto& archive, OwnerStep& it) {
  archive(it.kind, it.role, it.field.declaring_type, it.field.name, it.detail, it.in_application, it.is_readonly,
          it.root_kind, it.tier);
}
void transfer(auto& archive, Measure& it) { archive(it.direct_objects); }
void transfer(auto& archive, TypeShare& it) {
  archive(it.type, it.count[0], it.bytes[0], it.direct_objects[0], it.native[0], it.example);
}
void transfer(auto& archive, SharedReferences& it) { archive(it.owner, it.count[0]); }
void transfer(auto& archive, OwnerPath& it) { archive(it.parent, it.step, it.measures, it.types, it.shared); }
void transfer(auto& archive, OwnershipTree& it) {
  archive(it.knows_native, it.types, it.steps, it.paths, it.chains_to_services);
}

}  // namespace heaproot
