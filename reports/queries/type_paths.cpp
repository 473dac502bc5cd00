#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/heaps/loaded_heap.h"
#include "analysis/type_pattern.h"
#include "base/text.h"
#include "heapgraph/names.h"
#include "heapgraph/step_labels.h"
#include "reports/addresses.h"
#include "reports/path_text.h"
#include "reports/queries/queries.h"

namespace heaproot {
namespace {

constexpr size_t kMostOtherHolders = 5;

struct PathGroup {
  OwnerPathId place = 0;
  TypeShare share;
};

RetentionPath path_to(const OwnershipTree& tree, OwnerPathId place, NameId type) {
  RetentionPath path = tree.steps_to(place);
  path.push_back(type_step(tree.types[type].source_name));
  return path;
}

/// For each place, the others that refer to objects in it, by how many references.
std::map<OwnerPathId, std::vector<std::pair<uint64_t, OwnerPathId>>> other_holders(const OwnershipTree& tree) {
  std::map<OwnerPathId, std::vector<std::pair<uint64_t, OwnerPathId>>> holders;
  const std::vector<OwnerPathId> held_through = tree.highest_kept_alive(0);
  for (OwnerPathId place = 1; place < tree.paths.size(); ++place) {
    for (const SharedReferences& shared : tree.paths[place].shared) {
      const bool runtime_copy = tree.root_of(place).root_kind == RootKind::Other;
      for (const OwnerPathId held : std::set{shared.owner, held_through[shared.owner]}) {
        if (!runtime_copy && !tree.is_within(place, held)) holders[held].emplace_back(shared.count[0], place);
      }
    }
  }
  for (auto& [owner, list] : holders)
    std::ranges::stable_sort(list, std::greater(), [](const auto& entry) { return entry.first; });
  return holders;
}

void add_group(const LoadedHeap& heap, const OwnershipTree& tree, const PathGroup& group,
               std::span<const std::pair<uint64_t, OwnerPathId>> holders, Report& report, ItemList& list) {
  const NamedType& type = tree.types[group.share.type];
  const OwnerStep& root = tree.root_of(group.place);
  const RetentionPath path = path_to(tree, group.place, group.share.type);
  const Json example = address_json(heap.graph, group.share.example);
  Item item{fmt::format("{}  {}", format_count(group.share.count[0], "object"), format_bytes(group.share.bytes[0])),
            type.source_name, example.is_null() ? "" : "such as " + example.get<std::string>(), shortened(path)};
  Json others = Json::array();
  // The references are counted by place, so they speak of this type only if it is the place's only kind of head.
  const bool only_head = group.share.direct_objects[0] == tree.paths[group.place].measures.front().direct_objects;
  for (const auto& [count, place] : holders.first(only_head ? std::min(holders.size(), kMostOtherHolders) : 0)) {
    const RetentionPath other = tree.steps_to(place);
    others.push_back({{"references", count}, {"path", labels_of(other)}});
    item.other_paths.push_back(shortened(other));
    item.details.push_back(
        fmt::format("also {} from {}", format_count(count, "reference"), fmt::join(shortened(other), " -> ")));
  }
  report.records.rows.push_back({{"type", type.name},
                                 {"count", group.share.count[0]},
                                 {"bytes", group.share.bytes[0]},
                                 {"root_kind", root_kind_name(root.root_kind)},
                                 {"conservative", root.tier == RootTier::Conservative},
                                 {"path", labels_of(path)},
                                 {"address", example},
                                 {"also_held_by", std::move(others)}});
  list.items.push_back(std::move(item));
}

}  // namespace

Result<Report> type_paths_report(const std::string& path, const std::string& pattern, const QueryOptions& options) {
  HR_TRY(loaded, load_heap(path, options));
  LoadedHeap& heap = *loaded;
  Report report{.command = "paths"};
  report.add_warnings(heap.warnings);
  const OwnershipTree& tree = heap.owners(options.input.work);

  const TypePattern wanted(pattern);
  const auto matches = [&](const auto& type) { return wanted.matches(type.name) || wanted.matches(type.source_name); };
  std::vector<bool> chosen_names;
  std::ranges::transform(tree.types, std::back_inserter(chosen_names), matches);
  std::vector<bool> chosen_types;
  std::ranges::transform(heap.graph.types, std::back_inserter(chosen_types), matches);
  uint64_t all = 0;
  for (NodeId node = 0; node < heap.graph.node_count(); ++node)
    all += chosen_types[heap.graph.node_types[node]] ? heap.graph.count_of(node) : 0;

  std::vector<PathGroup> groups;
  uint64_t live = 0;
  for (OwnerPathId place = 1; place < tree.paths.size(); ++place) {
    for (const TypeShare& share : tree.paths[place].types) {
      if (!chosen_names[share.type]) continue;
      groups.push_back({place, share});
      live += share.count[0];
    }
  }
  std::ranges::stable_sort(groups, std::greater(), [](const PathGroup& group) {
    return std::pair(group.share.count[0], group.share.bytes[0]);
  });

  auto holders = other_holders(tree);
  ItemList list;
  uint64_t omitted = live;
  for (const PathGroup& group : std::span(groups).first(std::min(options.top, groups.size()))) {
    add_group(heap, tree, group, holders[group.place], report, list);
    omitted -= group.share.count[0];
  }
  report.records.columns = {"type", "count", "bytes", "root_kind", "address", "path"};
  report.result = {{"live_objects", live},
                   {"garbage_objects", all - live},
                   {"paths", report.records.rows},
                   {"omitted_objects", omitted}};
  report.summary =
      fmt::format("{} of {}, on {}{}.", format_count(live, "live object"), pattern, format_count(groups.size(), "path"),
                  all > live ? fmt::format(", and {} as garbage", format_count(all - live)) : "");
  report.blocks.emplace_back(Paragraph{report.summary});
  if (all == 0) {
    std::vector<std::string> names;
    for (const TypeInfo& type : heap.graph.types) names.push_back(type.name);
    report.add_warnings({no_type_matches(pattern, names)});
  }
  if (groups.empty()) return report;
  const size_t hidden = groups.size() - list.items.size();
  report.blocks.emplace_back(std::move(list));
  if (hidden > 0)
    report.blocks.emplace_back(
        Paragraph{fmt::format("{} on {}", format_count(omitted, "object"), format_count(hidden, "other path"))});
  if (heap.graph.is_folded(groups.front().share.example)) return report;
  report.hints.push_back(
      {"Look at one of them.",
       command_line({"object", path, format_address(heap.graph.address_of(groups.front().share.example))})});
  return report;
}

}  // namespace heaproot
