#include "reports/queries/type_paths_view.h"

#include <fmt/format.h>

#include "analysis/sites/site_finder.h"
#include "heapgraph/step_labels.h"
#include "reports/figures/path_figure.h"
#include "reports/jumps.h"
#include "reports/path_text.h"
#include "reports/queries/sites_view.h"
#include "reports/queries/without_view.h"

namespace heaproot {
namespace {

Json type_group_json(const TypePaths::Group& group) {
  Json others = Json::array();
  for (const TypePaths::OtherHolder& holder : group.other_holders)
    others.push_back({{"references", holder.references}, {"path", labels_of(holder.path)}});
  const PathStep& root = group.path.front();
  Json json = {{"type", group.type},
               {"count", group.objects},
               {"bytes", group.bytes},
               {"native_bytes", group.native ? Json(*group.native) : Json()},
               {"root_kind", root_kind_name(root.root_kind)},
               {"conservative", root.tier == RootTier::Conservative},
               {"path", labels_of(group.path)},
               {"route", route_labels(group.path)},
               {"address", group.example ? Json(format_address(*group.example)) : Json()},
               {"also_held_by", std::move(others)}};
  if (group.sites) json.update(sites_members(group.sites));
  return json;
}

Item type_group_item(const TypePaths::Group& group, const ViewOptions& options) {
  Item item{fmt::format("{}  {}", format_count(group.objects, "object"), format_bytes(group.bytes)), group.source_name,
            group.example ? "such as " + format_address(*group.example) : "", shown_path(group.path, options)};
  item.jumps = holder_jumps(holder_pattern(group.path), group.source_name, false);
  std::erase_if(item.jumps, [](const Jump& jump) { return jump.question.command == "paths"; });
  if (group.example)
    item.jumps.insert(item.jumps.begin() + 1, {"One of them", address_jumps(*group.example).front().question});
  if (group.native > 0U)
    item.details.push_back(fmt::format("by inference they hold {} of native memory", format_bytes(*group.native)));
  for (const TypePaths::OtherHolder& holder : group.other_holders) {
    item.other_paths.push_back(shown_path(holder.path, options));
    item.details.push_back(fmt::format("also {} from {}", format_count(holder.references, "reference"),
                                       fmt::join(item.other_paths.back(), " -> ")));
  }
  if (std::string sites = sites_sentence(group.sites); !sites.empty()) item.details.push_back(std::move(sites));
  return item;
}

}  // namespace

Report type_paths_report(const TypePaths& answer, const ViewOptions& options) {
  Report report{.command = "paths"};
  report.add_warnings(answer.warnings);
  report.records.columns = {"type", "count", "bytes", "root_kind", "address", "path"};
  ItemList list;
  for (const TypePaths::Group& group : answer.groups) {
    report.records.rows.push_back(type_group_json(group));
    list.items.push_back(type_group_item(group, options));
  }
  report.result = {{"live_objects", answer.live_objects},
                   {"garbage_objects", answer.garbage_objects},
                   {"paths", report.records.rows},
                   {"omitted_objects", answer.omitted_objects}};
  report.summary = fmt::format(
      "{} of {}, on {}{}.", format_count(answer.live_objects, "live object"), answer.pattern,
      format_count(answer.group_count, "path"),
      answer.garbage_objects > 0 ? fmt::format(", and {} as garbage", format_count(answer.garbage_objects)) : "");
  report.blocks.emplace_back(Paragraph{report.summary});
  if (answer.groups.empty()) {
    add_cleared_paths(answer.cleared, report);
    return report;
  }
  if (options.figures && answer.groups.size() > 1) {
    PathMerger merger("The paths together, with their roots at the bottom");
    for (size_t rank = 0; rank < answer.groups.size(); ++rank)
      merger.add_path(answer.groups[rank].path, list.items[rank].figures, options);
    report.figures = {merger.take()};
    report.figures_lead = true;
  }
  report.paging = {answer.offset, answer.groups.size(), answer.group_count};
  report.blocks.emplace_back(std::move(list));
  if (const size_t omitted = answer.group_count - answer.groups.size(); omitted > 0) {
    report.blocks.emplace_back(Paragraph{
        fmt::format("{} on {}", format_count(answer.omitted_objects, "object"), format_count(omitted, "other path"))});
  }
  if (const std::optional<Address> example = answer.groups.front().example)
    report.hints.push_back({"Look at one of them.", command_line({"object", answer.input, format_address(*example)})});
  add_cleared_paths(answer.cleared, report);
  if (answer.index_hint) report.hints.push_back(*answer.index_hint);
  return report;
}

}  // namespace heaproot
