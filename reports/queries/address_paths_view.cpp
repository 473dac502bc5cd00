#include "reports/queries/address_paths_view.h"

#include <fmt/format.h>

#include "analysis/sites/site_finder.h"
#include "heapgraph/names.h"
#include "heapgraph/step_labels.h"
#include "reports/addresses.h"
#include "reports/figures/path_figure.h"
#include "reports/jumps.h"
#include "reports/queries/sites_view.h"
#include "reports/queries/without_view.h"

namespace heaproot {
namespace {

/// Adds the path's record and its table.
void add_address_path(const AddressPaths& answer, const AddressPaths::Path& path, Report& report) {
  const HeapGraph& graph = answer.heap->graph;
  const PathStep& root = path.hops.front().step;
  const bool conservative = root.tier == RootTier::Conservative;
  Table table{{{"", Table::Content::Text}, {"", Table::Content::Name}, {"", Table::Content::Name}}};
  Json labels = Json::array();
  Json objects = Json::array();
  for (size_t index = 0; index < path.hops.size(); ++index) {
    if (index == AddressPaths::kHopsAtEachEnd && path.omitted_hops > 0) {
      const std::string gap = fmt::format("[{} more steps]", format_count(path.omitted_hops));
      labels.push_back(gap);
      table.add_sum({"", gap, ""});
    }
    const AddressPaths::Hop& hop = path.hops[index];
    const bool is_root = index == 0;
    const TypeInfo& type = graph.type_of(hop.node);
    const std::string label = label_of(hop.step) + (is_root && conservative ? " (conservative)" : "");
    const std::string repeats = hop.repeats > 1 ? fmt::format(" ({} times)", format_count(hop.repeats)) : "";
    labels.push_back(label + repeats);
    objects.push_back(
        {{"address", address_json(graph, hop.node)}, {"type", type.name}, {"via", label}, {"repeats", hop.repeats}});
    table.rows.push_back({address_text(graph, hop.node), is_root ? label : "  " + short_label_of(hop.step) + repeats,
                          short_type_name(type.source_name)});
    table.link(0, [&] { return Jumps{ObjectJumps(graph).from(hop.node).front()}; });
    if (hop.step.in_application && !hop.step.field.empty())
      table.link(1, [&] { return holder_jumps(hop.step.field.full(), "", false); });
  }
  labels.push_back(graph.type_of(answer.object).source_name);
  report.records.rows.push_back({{"type", graph.type_of(answer.object).name},
                                 {"count", 1},
                                 {"bytes", graph.sizes[answer.object]},
                                 {"root_kind", root_kind_name(root.root_kind)},
                                 {"conservative", conservative},
                                 {"path", std::move(labels)},
                                 {"address", address_json(graph, answer.object)},
                                 {"objects", std::move(objects)}});
  report.blocks.emplace_back(std::move(table));
  if (path.sites) report.records.rows.back().update(sites_members(path.sites));
  if (std::string sites = sites_sentence(path.sites); !sites.empty()) report.blocks.emplace_back(Paragraph{sites});
}

/// Shortest paths that meet stay together, so each object has one way on, which its note names.
GraphFigure merged_paths(const AddressPaths& answer) {
  const HeapGraph& graph = answer.heap->graph;
  ObjectJumps jumps(graph);
  PathMerger merger("The paths together, with their roots at the bottom");
  for (const AddressPaths::Path& path : answer.paths) {
    if (!merger.start_path()) break;
    const PathStep& root = path.hops.front().step;
    merger.add_step(fmt::format("root {}", &path - answer.paths.data()),
                    {short_label_of(root), root.tier == RootTier::Conservative ? "conservative" : ""});
    for (size_t index = 0; index < path.hops.size(); ++index) {
      const NodeId node = path.hops[index].node;
      std::string note = address_text(graph, node);
      if (index + 1 < path.hops.size()) {
        const AddressPaths::Hop& next = path.hops[index + 1];
        note = next.step.kind == StepKind::Field ? "." + next.step.field.name : short_label_of(next.step);
        if (next.repeats > 1) note += fmt::format(", {} times", format_count(next.repeats));
        if (index + 1 == AddressPaths::kHopsAtEachEnd && path.omitted_hops > 0)
          note = format_count(path.omitted_hops, "more step");
      }
      merger.add_step(std::to_string(node),
                      {short_type_name(graph.type_of(node).source_name), note, 0, jumps.from(node)});
    }
  }
  return merger.take();
}

}  // namespace

Report address_paths_report(const AddressPaths& answer) {
  const LoadedHeap& heap = *answer.heap;
  const bool live = answer.root_count > 0;
  const std::string address = address_text(heap.graph, answer.object);
  Report report{.command = "paths"};
  report.add_warnings(heap.warnings);
  report.summary =
      fmt::format("{} at {} is {}.", heap.graph.type_of(answer.object).source_name, address,
                  live ? "reached by " + format_count(answer.root_count, "root") : "garbage: no root reaches it");
  report.blocks.emplace_back(Paragraph{report.summary});
  for (const AddressPaths::Path& path : answer.paths) add_address_path(answer, path, report);
  const size_t omitted = answer.root_count - answer.paths.size();
  if (omitted > 0) report.blocks.emplace_back(Paragraph{"and " + format_count(omitted, "more root")});
  report.records.columns = {"type", "count", "bytes", "root_kind", "address", "path"};
  report.result = {{"live_objects", live ? 1 : 0},
                   {"garbage_objects", live ? 0 : 1},
                   {"paths", report.records.rows},
                   {"omitted_roots", omitted}};
  if (!answer.paths.empty()) report.figures = {merged_paths(answer)};
  report.figures_lead = true;
  report.jumps = ObjectJumps(heap.graph).all_from(answer.object);
  report.paging = {answer.offset, answer.paths.size(), answer.root_count};
  report.hints.push_back({"Look at the object.", command_line({"object", heap.path, address})});
  if (answer.index_hint) report.hints.push_back(*answer.index_hint);
  add_cleared_paths(heap.cleared, report);
  return report;
}

}  // namespace heaproot
