#include <fmt/format.h>

#include "analysis/heaps/loaded_heap.h"
#include "base/text.h"
#include "heapgraph/names.h"
#include "heapgraph/root_paths.h"
#include "heapgraph/step_labels.h"
#include "reports/addresses.h"
#include "reports/queries/queries.h"

namespace heaproot {
namespace {

/// A path keeps this many hops at each end, after repeats are folded.
constexpr size_t kHopsAtEachEnd = 100;

struct Hop {
  /// Null for the root's own reference.
  const Link* link = nullptr;
  /// The last of them, if the hop repeats.
  NodeId node = 0;
  uint64_t repeats = 1;
};

std::vector<Hop> hops_of(const HeapGraph& graph, const RootPath& path) {
  std::vector<Hop> hops = {{nullptr, path.nodes.front()}};
  for (size_t index = 1; index < path.nodes.size(); ++index) {
    const NodeId from = path.nodes[index - 1];
    const NodeId to = path.nodes[index];
    const Link* link = &graph.link_of(from, find_edge(graph, from, to).value_or(0));
    if (hops.back().link == link && graph.node_types[from] == graph.node_types[to]) {
      hops.back() = {link, to, hops.back().repeats + 1};
    } else {
      hops.push_back({link, to});
    }
  }
  return hops;
}

Json describe(const HeapGraph& graph, const RootPath& path, Table& table) {
  const Root& root = graph.roots[path.root];
  const bool conservative = root.tier == RootTier::Conservative;
  const std::string start = root_label(root) + (conservative ? " (conservative)" : "");
  const std::vector<Hop> hops = hops_of(graph, path);
  Json labels = Json::array();
  Json objects = Json::array();
  for (size_t index = 0; index < hops.size(); ++index) {
    if (index == kHopsAtEachEnd && hops.size() > 2 * kHopsAtEachEnd + 1) {
      const std::string gap = fmt::format("[{} more steps]", format_count(hops.size() - 2 * kHopsAtEachEnd));
      labels.push_back(gap);
      table.rows.push_back({"", gap, ""});
      index = hops.size() - kHopsAtEachEnd;
    }
    const Hop& hop = hops[index];
    const TypeInfo& type = graph.type_of(hop.node);
    const std::string address = address_text(graph, hop.node);
    const std::string label = hop.link == nullptr ? start : link_label(*hop.link);
    const std::string repeats = hop.repeats > 1 ? fmt::format(" ({} times)", format_count(hop.repeats)) : "";
    labels.push_back(label + repeats);
    objects.push_back(
        {{"address", address_json(graph, hop.node)}, {"type", type.name}, {"via", label}, {"repeats", hop.repeats}});
    table.rows.push_back({address, hop.link == nullptr ? label : "  " + short_label_of(step_of(*hop.link)) + repeats,
                          short_type_name(type.source_name)});
  }
  labels.push_back(graph.type_of(path.nodes.back()).source_name);
  return {{"type", graph.type_of(path.nodes.back()).name},
          {"count", 1},
          {"bytes", graph.sizes[path.nodes.back()]},
          {"root_kind", root_kind_name(root.kind)},
          {"conservative", conservative},
          {"path", std::move(labels)},
          {"address", format_address(graph.address_of(path.nodes.back()))},
          {"objects", std::move(objects)}};
}

}  // namespace

Result<Report> address_paths_report(const std::string& path, Address address, const QueryOptions& options) {
  HR_TRY(loaded, load_heap(path, options));
  LoadedHeap& heap = *loaded;
  HR_TRY(node, heap.object_at(address));
  const RootPaths found =
      find_root_paths(heap.graph, heap.index(LoadedHeap::Index::Referrers, options.input.work), node, options.top);
  const bool live = found.root_count > 0;
  const std::string start = format_address(heap.graph.address_of(node));

  Report report{.command = "paths"};
  report.add_warnings(heap.warnings);
  report.summary =
      fmt::format("{} at {} is {}.", heap.graph.type_of(node).source_name, start,
                  live ? "reached by " + format_count(found.root_count, "root") : "garbage: no root reaches it");
  report.blocks.emplace_back(Paragraph{report.summary});
  for (const RootPath& route : found.paths) {
    Table table{{{"", Table::Content::Text}, {"", Table::Content::Name}, {"", Table::Content::Name}}};
    report.records.rows.push_back(describe(heap.graph, route, table));
    report.blocks.emplace_back(std::move(table));
  }
  const size_t omitted = found.root_count - found.paths.size();
  if (omitted > 0) report.blocks.emplace_back(Paragraph{"and " + format_count(omitted, "more root")});
  report.records.columns = {"type", "count", "bytes", "root_kind", "address", "path"};
  report.result = {{"live_objects", live ? 1 : 0},
                   {"garbage_objects", live ? 0 : 1},
                   {"paths", report.records.rows},
                   {"omitted_roots", omitted}};
  report.hints.push_back({"Look at the object.", command_line({"object", path, start})});
  return report;
}

}  // namespace heaproot
