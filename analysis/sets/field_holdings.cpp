#include "analysis/sets/field_holdings.h"

#include <set>

#include "analysis/path_pattern.h"
#include "analysis/sets/pieces.h"

namespace heaproot {

Result<FieldHoldings> FieldHoldings::find(const LoadedHeap& heap, const std::string& pattern, std::string_view option,
                                          const Work& work) {
  HR_TRY(ends, paths_ending_in(heap.owners(work), pattern, option));
  return FieldHoldings(heap, work, std::move(ends));
}

FieldHoldings::FieldHoldings(const LoadedHeap& heap, const Work& work, std::vector<OwnerPathId> ends)
    : graph_(heap.graph),
      tree_(heap.owners(work)),
      owners_(heap.owner_paths(work)),
      work_(work),
      ends_(std::move(ends)),
      is_within_(tree_.paths.size()) {
  for (const OwnerPathId end : ends_) {
    take_in(end);
    // As a service refers to an injected cache, which has a path of its own. A way back up holds nothing.
    for (const SharedReferences& shared : tree_.paths[end].shared) {
      const bool refers_to_all = shared.count[0] >= tree_.paths[shared.owner].measures.front().direct_objects;
      if (refers_to_all && !tree_.is_within(end, shared.owner)) take_in(shared.owner);
    }
  }
}

void FieldHoldings::take_in(OwnerPathId path) {
  if (is_within_[path] != 0) return;
  for (const OwnerPathId beneath : tree_.subtree(path)) is_within_[beneath] = 1;
}

void FieldHoldings::mark_targets(Bitset& marks) const {
  std::set<FieldName> fields;
  std::vector<uint8_t> has_field(tree_.paths.size());
  for (const OwnerPathId end : ends_) {
    if (!tree_.step_of(end).field.empty()) fields.insert(tree_.step_of(end).field);
    has_field[tree_.paths[end].parent] = tree_.paths[end].parent != kTopPath ? 1 : 0;
  }
  for (const Root& root : graph_.roots) {
    for (const NodeId target : fields.contains(step_of(root).field) ? root.targets : std::vector<NodeId>())
      marks.set(target);
  }
  std::vector<std::unordered_map<const Link*, bool>> is_field(work_.threads);
  work_.for_ranges(graph_.node_count(), [&](size_t first, size_t end, unsigned worker) {
    for (auto node = static_cast<NodeId>(first); node < end; ++node) {
      if (has_field[owners_[node]] == 0) continue;
      for (EdgeId edge = graph_.first_edge[node]; edge < graph_.first_edge[node + 1]; ++edge) {
        const auto [known, fresh] = is_field[worker].try_emplace(&graph_.link_of(node, edge));
        if (fresh) known->second = fields.contains(step_of(*known->first).field);
        if (known->second) marks.insert_shared(graph_.targets[edge]);
      }
    }
  });
}

ObjectSet FieldHoldings::targets() const {
  Bitset marks(graph_.node_count());
  mark_targets(marks);
  return ObjectSet(marks);
}

ObjectSet FieldHoldings::held_among(const ObjectSet& candidates) const {
  std::vector<uint8_t> is_shared(tree_.paths.size());
  std::vector<uint8_t> refers_out(tree_.paths.size());
  for (OwnerPathId path = 1; path < tree_.paths.size(); ++path) {
    for (const SharedReferences& shared : tree_.paths[path].shared) {
      if (is_within_[path] == 0 || is_within_[shared.owner] != 0) continue;
      is_shared[shared.owner] = 1;
      refers_out[tree_.paths[path].parent] = is_within_[tree_.paths[path].parent];
    }
  }
  std::vector<std::vector<NodeId>> held(piece_count(graph_));
  std::atomic<bool> some_are_shared = false;
  const auto choose = [&](const Bitset* referred) {
    for_each_piece(graph_, candidates, work_, "Finding what it holds",
                   [&](std::span<const NodeId> members, size_t piece, unsigned) {
                     held[piece].clear();
                     std::ranges::copy_if(members, std::back_inserter(held[piece]), [&](NodeId node) {
                       return is_within_[owners_[node]] != 0 || (referred != nullptr && referred->test(node));
                     });
                     if (std::ranges::any_of(members, [&](NodeId node) { return is_shared[owners_[node]] != 0; }))
                       some_are_shared = true;
                   });
    return set_of_pieces(held);
  };
  if (ObjectSet owned = choose(nullptr); !some_are_shared) return owned;
  Bitset referred(graph_.node_count());
  mark_targets(referred);
  work_.for_ranges(graph_.node_count(), [&](size_t first, size_t end, unsigned) {
    for (auto node = static_cast<NodeId>(first); node < end; ++node) {
      for (const NodeId target : refers_out[owners_[node]] != 0 ? graph_.references(node) : std::span<const NodeId>())
        referred.insert_shared(target);
    }
  });
  return choose(&referred);
}

}  // namespace heaproot
