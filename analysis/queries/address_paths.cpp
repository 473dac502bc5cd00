#include "analysis/queries/address_paths.h"

#include "analysis/heaps/heap_lookup.h"
#include "analysis/sites/site_finder.h"
#include "heapgraph/root_paths.h"

namespace heaproot {
namespace {

/// A hop without its names, of which a path may have millions.
struct LinkRun {
  /// Null for the root's own reference.
  const Link* link = nullptr;
  NodeId node = 0;
  uint64_t repeats = 1;
};

std::vector<LinkRun> link_runs(const HeapGraph& graph, const RootPath& path) {
  std::vector<LinkRun> runs = {{nullptr, path.nodes.front()}};
  for (size_t index = 1; index < path.nodes.size(); ++index) {
    const NodeId from = path.nodes[index - 1];
    const NodeId to = path.nodes[index];
    const Link* link = &graph.link_of(from, find_edge(graph, from, to).value_or(0));
    if (runs.back().link == link && graph.node_types[from] == graph.node_types[to]) {
      runs.back() = {link, to, runs.back().repeats + 1};
    } else {
      runs.push_back({link, to});
    }
  }
  return runs;
}

AddressPaths::Path path_of_hops(const HeapGraph& graph, const RootPath& route) {
  constexpr size_t kEnd = AddressPaths::kHopsAtEachEnd;
  std::vector<LinkRun> runs = link_runs(graph, route);
  AddressPaths::Path path;
  // Leaving out a single hop would save nothing.
  if (runs.size() > 2 * kEnd + 1) {
    path.omitted_hops = runs.size() - 2 * kEnd;
    runs.erase(runs.begin() + kEnd, runs.end() - kEnd);
  }
  for (const auto& [link, node, repeats] : runs)
    path.hops.push_back({link != nullptr ? step_of(*link) : step_of(graph.roots[route.root], node), node, repeats});
  return path;
}

}  // namespace

Result<AddressPaths> find_address_paths(const std::string& input, const AddressPathsQuery& query,
                                        const AnalysisOptions& options) {
  HR_TRY(lookup, open_lookup(input, options));
  HR_TRY(node, lookup->object_at(query.address));
  HR_TRY(found, lookup->root_paths(node, query.page.end()));
  AddressPaths answer{.heap = lookup->heap,
                      .object = node,
                      .offset = query.page.offset,
                      .root_count = found.root_count,
                      .index_hint = lookup->index_hint()};
  for (const RootPath& route : query.page.of(found.paths))
    answer.paths.push_back(path_of_hops(answer.heap->graph, route));
  if (!query.with_sites) return answer;
  const HeapGraph& graph = answer.heap->graph;
  SiteFinder finder(graph.assemblies, answer.heap->target(), options.input.binaries);
  for (AddressPaths::Path& path : answer.paths) {
    RetentionPath steps;
    for (const AddressPaths::Hop& hop : path.hops) steps.push_back(hop.step);
    path.sites = finder.sites_on(steps, {graph.type_of(node).name, graph.type_of(node).source_name, 1});
  }
  return answer;
}

}  // namespace heaproot
