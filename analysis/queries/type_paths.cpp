#include "analysis/queries/type_paths.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/heaps/heap_lookup.h"
#include "analysis/heaps/loaded_heap.h"
#include "analysis/sites/site_finder.h"
#include "analysis/type_pattern.h"

namespace heaproot {
namespace {

/// Enough to show that the objects are shared, without burying the path that owns them.
constexpr size_t kMostOtherHolders = 5;

struct ShareOnPath {
  OwnerPathId path = 0;
  const TypeShare* share = nullptr;
};

struct ReferringPath {
  OwnerPathId path = 0;
  uint64_t references = 0;
};

/// For each of `types`, whether either of its names matches.
template <typename Types>
std::vector<bool> matches_of(const TypePattern& pattern, const Types& types) {
  std::vector<bool> matches;
  for (const auto& type : types) matches.push_back(pattern.matches(type.name, type.source_name));
  return matches;
}

/// Garbage included.
uint64_t count_matching_objects(HeapLookup& lookup, const TypePattern& pattern) {
  const std::vector<bool> matches = matches_of(pattern, lookup.heap->graph.types);
  const ObjectCounts counts = lookup.counts();
  uint64_t count = 0;
  for (TypeId type = 0; type < matches.size(); ++type) count += matches[type] ? counts.by_type[type] : 0;
  return count;
}

/// The one with the most objects first.
std::vector<ShareOnPath> matching_shares(const OwnershipTree& tree, const TypePattern& pattern) {
  const std::vector<bool> matches = matches_of(pattern, tree.types);
  std::vector<ShareOnPath> shares;
  for (OwnerPathId path = 1; path < tree.paths.size(); ++path) {
    for (const TypeShare& share : tree.paths[path].types) {
      if (matches[share.type]) shares.push_back({path, &share});
    }
  }
  std::ranges::stable_sort(shares, std::greater(), [](const ShareOnPath& entry) {
    return std::pair(entry.share->count[0], entry.share->bytes[0]);
  });
  return shares;
}

/// For each path, the others that refer to its objects, the one with the most references first.
std::map<OwnerPathId, std::vector<ReferringPath>> referring_paths(const OwnershipTree& tree) {
  std::map<OwnerPathId, std::vector<ReferringPath>> referrers;
  const std::vector<OwnerPathId> kept_alive = tree.highest_kept_alive(0);
  for (OwnerPathId path = 1; path < tree.paths.size(); ++path) {
    // The runtime's own arrays only repeat what the statics hold.
    if (tree.paths[path].shared.empty() || tree.root_of(path).root_kind == RootKind::Other) continue;
    for (const SharedReferences& shared : tree.paths[path].shared) {
      for (const OwnerPathId held : std::set{shared.owner, kept_alive[shared.owner]}) {
        if (!tree.is_within(path, held)) referrers[held].push_back({path, shared.count[0]});
      }
    }
  }
  for (auto& [held, list] : referrers) std::ranges::stable_sort(list, std::greater(), &ReferringPath::references);
  return referrers;
}

/// Empty unless the path has one object, which a stack holds.
std::string method_of_only_local(const HeapGraph& graph, const OwnerPath& first) {
  const auto only =
      std::ranges::find_if(first.types, [](const TypeShare& share) { return share.direct_objects[0] == 1; });
  if (only == first.types.end() || first.measures.front().direct_objects != 1) return {};
  for (const Root& root : graph.roots) {
    if (const auto method = root.methods.find(only->example); method != root.methods.end()) return method->second;
  }
  return {};
}

TypePaths::Group group_of_share(const HeapGraph& graph, const OwnershipTree& tree, ShareOnPath entry,
                                std::span<const ReferringPath> referrers) {
  const TypeShare& share = *entry.share;
  const NamedType& type = tree.types[share.type];
  TypePaths::Group group{type.name, type.source_name, share.count[0], share.bytes[0], tree.steps_to(entry.path)};
  group.path.push_back(type_step(type.source_name));
  if (group.path.front().role == StepRole::AnyStack)
    group.path.front().method = method_of_only_local(graph, tree.paths[tree.lineage(entry.path).front()]);
  if (tree.knows_native) group.native = share.native[0];
  if (!graph.is_folded(share.example)) group.example = graph.address_of(share.example);
  // References are counted by path, so they are to this type only if the path's last step leads to no other.
  if (share.direct_objects[0] == tree.paths[entry.path].measures.front().direct_objects) {
    for (const ReferringPath& referrer : Page{.limit = kMostOtherHolders}.of(referrers))
      group.other_holders.push_back({referrer.references, tree.steps_to(referrer.path)});
  }
  return group;
}

}  // namespace

Result<TypePaths> find_type_paths(const std::string& input, const TypePathsQuery& query,
                                  const AnalysisOptions& options) {
  HR_TRY(lookup, open_lookup(input, options));
  HR_TRY(owners, lookup->owners());
  const std::shared_ptr<LoadedHeap>& heap = lookup->heap;
  const OwnershipTree& tree = *owners;
  const TypePattern pattern(query.pattern);
  const std::vector<ShareOnPath> shares = matching_shares(tree, pattern);
  const uint64_t all = count_matching_objects(*lookup, pattern);

  TypePaths answer{.input = input,
                   .pattern = query.pattern,
                   .offset = query.page.offset,
                   .group_count = shares.size(),
                   .warnings = heap->warnings,
                   .cleared = heap->cleared,
                   .index_hint = lookup->index_hint()};
  for (const ShareOnPath& entry : shares) answer.live_objects += entry.share->count[0];
  answer.garbage_objects = all - answer.live_objects;
  answer.omitted_objects = answer.live_objects;
  std::vector<NodeId> examples;
  for (const ShareOnPath& entry : query.page.of(shares)) examples.push_back(entry.share->example);
  HR_CHECK(lookup->fetch(examples));
  auto referrers = referring_paths(tree);
  for (const ShareOnPath& entry : query.page.of(shares)) {
    answer.groups.push_back(group_of_share(heap->graph, tree, entry, referrers[entry.path]));
    answer.omitted_objects -= answer.groups.back().objects;
  }
  if (query.with_sites) {
    SiteFinder finder(heap->graph.assemblies, heap->target(), options.input.binaries);
    for (TypePaths::Group& group : answer.groups)
      group.sites = finder.sites_on(group.path, {group.type, group.source_name, static_cast<int64_t>(group.objects)});
  }
  if (all == 0) {
    std::vector<std::string> names;
    for (const TypeInfo& type : heap->graph.types) names.push_back(type.name);
    answer.warnings.push_back(no_type_matches(query.pattern, names));
  }
  return answer;
}

}  // namespace heaproot
