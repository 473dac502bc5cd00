#include "analysis/queries/top_dominators.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "analysis/heaps/heap_lookup.h"
#include "base/text.h"
#include "heapgraph/root_paths.h"

namespace heaproot {
namespace {

/// By default a group must retain one part in this many of the live heap, which keeps the tree to about a screen.
constexpr Bytes kPartsOfLiveHeap = 200;

/// Children are sorted by size, so these are the first.
std::span<const uint32_t> large_children(const TopDominators& answer, const DominatorGroup& group) {
  return {group.children.begin(), std::ranges::partition_point(group.children, [&](uint32_t child) {
            return answer.groups[child].weight >= answer.smallest;
          })};
}

/// Adds the row of a group, and after it those of its children on `page`.
// NOLINTNEXTLINE(misc-no-recursion): the query's depth bounds it.
void add_dominator_rows(uint32_t group_index, Page page, size_t most_children, TopDominators& answer) {
  const DominatorGroup& group = answer.groups[group_index];
  const std::span<const uint32_t> large = large_children(answer, group);
  const std::span<const uint32_t> listed = page.of(large);
  TopDominators::Row row{.group = group_index, .omitted_groups = group.children.size() - listed.size()};
  for (size_t position = 0; position < group.children.size(); ++position) {
    if (position >= page.offset && position - page.offset < listed.size()) continue;
    row.omitted_bytes += answer.groups[group.children[position]].retained;
    row.omitted_native += answer.groups[group.children[position]].retained_native;
  }
  const size_t index = answer.rows.size();
  answer.rows.push_back(std::move(row));
  for (const uint32_t child : listed) {
    answer.rows[index].children.push_back(static_cast<uint32_t>(answer.rows.size()));
    add_dominator_rows(child, {.limit = most_children}, most_children, answer);
  }
}

std::vector<uint32_t> groups_to_name(const TopDominators& answer, bool all) {
  std::vector<uint32_t> groups(all ? answer.groups.size() : 0);
  std::iota(groups.begin(), groups.end(), 0);
  for (const TopDominators::Row& row : answer.rows) groups.push_back(row.group);
  // The summary names the largest, even if it is on an earlier page.
  if (answer.first_level_count > 0) groups.push_back(answer.groups.front().children.front());
  return groups;
}

Status take_groups_from(Address address, uint32_t depth, const Work& work, TopDominators& answer) {
  const LoadedHeap& heap = *answer.heap;
  HR_TRY(node, heap.object_at(address));
  const DominatorTree& tree = heap.dominators(work);
  if (!tree.is_live(node))
    return fail(ErrorCode::Usage,
                fmt::format("the object at {} is garbage, so it retains nothing", format_address(address)));
  const std::vector<NodeId> lineage = group_lineage(heap.graph, tree, node);
  const auto all = heap.groups(static_cast<uint32_t>(lineage.size()) + depth, work);
  const uint32_t start = find_group(heap.graph, tree, *all, lineage);
  answer.groups = groups_beneath(*all, start, depth);
  std::vector<DominatorGroup>& above = answer.above.emplace();
  for (uint32_t group = (*all)[start].parent; group != 0; group = (*all)[group].parent) above.push_back((*all)[group]);
  std::ranges::reverse(above);
  return {};
}

std::optional<NodeId> deepest_main_holder(const TopDominators& answer) {
  const DominatorTree& tree = *answer.tree;
  std::optional<NodeId> holder;
  for (const TopDominators::Row& row : answer.rows) {
    const NodeId node = answer.groups[row.group].largest;
    if (!tree.is_object(node) || answer.heap->graph.is_folded(node)) continue;
    if (!holder || (tree.parent(node) == *holder && 2 * tree.weight_of(node) > tree.weight_of(*holder))) holder = node;
  }
  return holder;
}

}  // namespace

Result<TopDominators> find_top_dominators(const std::string& input, const DominatorsQuery& query,
                                          const AnalysisOptions& options) {
  HR_TRY(lookup, open_lookup(input, options, query.from ? UINT32_MAX : query.depth));
  TopDominators answer{.heap = lookup->heap, .index_hint = query.from ? std::nullopt : lookup->index_hint()};
  if (query.from) {
    HR_CHECK(take_groups_from(*query.from, query.depth, options.input.work, answer));
  } else {
    HR_TRY(groups, lookup->groups(query.depth));
    answer.groups = std::move(groups);
  }
  const DominatorTree& tree = lookup->dominators();
  answer.tree = &tree;
  answer.smallest = query.smallest.value_or(answer.groups.front().weight / kPartsOfLiveHeap);
  answer.first_level_count = large_children(answer, answer.groups.front()).size();
  add_dominator_rows(0, query.page, query.most_children, answer);
  HR_CHECK(lookup->fetch_groups(answer.groups, groups_to_name(answer, query.wants_all_groups)));
  for (TopDominators::Row& row : answer.rows)
    row.link = dominator_link(answer.heap->graph, tree, answer.groups[row.group]);
  answer.suspect = deepest_main_holder(answer);
  return answer;
}

std::optional<PathStep> dominator_link(const HeapGraph& graph, const DominatorTree& tree, const DominatorGroup& group) {
  const NodeId node = group.largest;
  const NodeId parent = tree.parent(node);
  if (!tree.is_object(parent)) return std::nullopt;
  const auto edge = find_edge(graph, parent, node);
  if (!edge) return std::nullopt;
  // A group in an array of structs may have come through several of their fields, such as keys and values.
  PathStep step = step_of(graph.link_of(parent, *edge));
  if (step.role == StepRole::Element && group.count > 1 && graph.type_of(parent).links.size() > 1) step.detail.clear();
  return step;
}

}  // namespace heaproot
