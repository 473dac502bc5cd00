#include "heapgraph/diff/cuts.h"

#include <algorithm>

#include "heapgraph/diff/cut_search.h"
#include "heapgraph/step_labels.h"

namespace heaproot {
namespace {

/// Fewer fields are the better cut if they free this share of what more fields would.
constexpr double kEnoughOfBestCut = 0.9;

struct Candidate {
  size_t root = 0;
  FoundCut cut;
  Freed freed;

  Bytes weight() const { return freed.weight(); }
};

/// From the fewest fields to the most: the root's own, those that hold much of it, and all that hold any.
void add_candidates(const CutSearch& search, size_t index, const GrowthRoot& root, std::span<const OwnerPathId> members,
                    std::vector<Candidate>& candidates) {
  const FoundCut major = search.find(root.blamed, members, root.tier, true);
  const FoundCut all = search.find(root.blamed, members, root.tier, false);
  const size_t first = candidates.size();
  for (const Clearing& fields : {Clearing{major.fields.front()}, major.fields, all.fields}) {
    if (candidates.size() == first || candidates.back().cut.fields != fields)
      candidates.push_back({index, {fields, all.incidental, major.other_ways}});
  }
}

/// The last resort, for a container that too many others refer to, as every timer does to its queue: emptying it.
void add_emptying(const OwnershipTree& tree, const Blame& blame, const GrowthRoot& root,
                  std::vector<Candidate>& candidates) {
  Candidate emptying = candidates.back();
  emptying.cut.fields.clear();
  for (const OwnerPathId child : tree.paths[root.accumulation].children) {
    if (tree.step_of(child).kind == StepKind::Content && change_of(blame.subtree_bytes[child]) > 0)
      emptying.cut.fields.push_back(child);
  }
  if (!emptying.cut.fields.empty()) candidates.push_back(std::move(emptying));
}

void measure(const OwnershipTree& tree, const AssignedHeap& last, std::span<const GrowthRoot> roots,
             std::vector<Candidate>& candidates) {
  for (const RootTier tier : {RootTier::Precise, RootTier::Runtime, RootTier::Conservative}) {
    std::vector<Candidate*> chosen;
    std::vector<Clearing> clearings;
    for (Candidate& candidate : candidates) {
      if (roots[candidate.root].tier != tier) continue;
      chosen.push_back(&candidate);
      Clearing& clearing = clearings.emplace_back(candidate.cut.fields);
      clearing.insert(clearing.end(), candidate.cut.incidental.begin(), candidate.cut.incidental.end());
      // What passing holders keep alive by themselves is not the cut's doing.
      clearings.push_back(candidate.cut.incidental);
    }
    const std::vector<Freed> freed = freed_by(tree, last, tier, clearings);
    for (size_t index = 0; index < chosen.size(); ++index) {
      const Freed with = freed[2 * index];
      const Freed without = freed[2 * index + 1];
      chosen[index]->freed = {with.managed - without.managed, tree.knows_native ? with.native - without.native : 0};
    }
  }
}

/// As a pattern for `--without`.
std::string cut_name(const OwnershipTree& tree, OwnerPathId path) {
  const OwnerStep& step = tree.step_of(path);
  if (!step.field.empty()) return step.field.full();
  if (step.kind == StepKind::Content) return label_of(tree.step_of(tree.nearest_field(path))) + " -> " + label_of(step);
  return step.holder == kNoName || step.is_service() ? label_of(step)
                                                     : label_of(step) + " -> " + tree.types[step.holder].source_name;
}

void apply_cut(const OwnershipTree& tree, const Blame& blame, const Candidate& best, GrowthRoot& root) {
  Cut& cut = root.cut.emplace(Cut{.freed = best.freed});
  for (const OwnerPathId path : best.cut.fields) {
    if (std::string name = cut_name(tree, path); std::ranges::count(cut.fields, name) == 0)
      cut.fields.push_back(std::move(name));
  }
  // The private fields of one library's object are emptied together.
  const auto is_private = [&](OwnerPathId path) {
    return blame.blamed[path] == root.blamed && !tree.step_of(path).in_application;
  };
  cut.is_own_field =
      cut.fields.size() == 1 || std::all_of(best.cut.fields.begin() + 1, best.cut.fields.end(), is_private);
  // A weak table and its key both hold a value, though clearing either frees it.
  if (std::ranges::any_of(root.path, &PathStep::is_through_dependent_handle)) return;
  std::erase_if(root.owners, [&](const Owner& owner) {
    return blame.blamed[owner.id] == root.blamed ? is_private(owner.id) : !best.cut.other_ways.contains(owner.id);
  });
}

}  // namespace

void add_cuts(const OwnershipTree& tree, const Blame& blame, const AssignedHeap& last, std::span<GrowthRoot> roots) {
  if (roots.empty()) return;
  std::map<OwnerPathId, std::vector<OwnerPathId>> members;
  for (const GrowthRoot& root : roots) members[root.blamed];
  for (OwnerPathId path = 1; path < tree.paths.size(); ++path) {
    if (const auto of_root = members.find(blame.blamed[path]); of_root != members.end())
      of_root->second.push_back(path);
  }
  const CutSearch search(tree, blame);
  std::vector<Candidate> candidates;
  for (size_t index = 0; index < roots.size(); ++index) {
    add_candidates(search, index, roots[index], members[roots[index].blamed], candidates);
    add_emptying(tree, blame, roots[index], candidates);
  }
  measure(tree, last, roots, candidates);

  for (size_t index = 0; index < roots.size(); ++index) {
    const auto own = std::ranges::equal_range(candidates, index, {}, &Candidate::root);
    // More fields may also free what has nothing to do with the growth, which is no reason to clear them.
    const Bytes most =
        std::min(std::ranges::max_element(own, {}, &Candidate::weight)->weight(), roots[index].weight().back());
    const auto best = std::ranges::find_if(own, [&](const Candidate& candidate) {
      return static_cast<double>(candidate.weight()) >= kEnoughOfBestCut * static_cast<double>(most);
    });
    apply_cut(tree, blame, *best, roots[index]);
  }
}

}  // namespace heaproot
