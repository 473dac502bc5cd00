#include <fmt/core.h>

#include "analysis/heaps/loaded_heap.h"
#include "analysis/heaps/series_warnings.h"
#include "base/text.h"
#include "reports/figures/growth_figures.h"
#include "reports/queries/growth_root_view.h"
#include "reports/queries/queries.h"

namespace heaproot {
namespace {

constexpr Bytes kSmallestChange = 1000;
constexpr double kSmallestShare = 0.005;

int64_t total_change(const std::vector<GrowthRoot>& roots) {
  int64_t total = 0;
  for (const GrowthRoot& root : roots) total += change_of(root.bytes);
  return total;
}

Json add_records(const std::vector<GrowthRoot>& roots, const char* kind, Records& records) {
  Json list = Json::array();
  for (const GrowthRoot& root : roots)
    records.rows.emplace_back(list.emplace_back(growth_root_json(root)))["kind"] = kind;
  return list;
}

void add_data(const GrowthDiff& diff, Report& report) {
  Records& records = report.records;
  records.columns = {"kind",          "name",   "bytes_delta", "objects_delta", "entries_before",
                     "entries_after", "shape",  "trend",       "root_kind",     "application_type",
                     "path",          "owners", "estimated",   "error_bytes"};
  report.result = {{"live_bytes_before", diff.live_bytes.front()},
                   {"live_bytes_after", diff.live_bytes.back()},
                   {"live_bytes_delta", change_of(diff.live_bytes)},
                   {"live_objects_delta", change_of(diff.live_objects)},
                   {"series", diff.live_bytes},
                   {"growth_bytes", total_change(diff.growth)},
                   {"shrinkage_bytes", total_change(diff.shrinkage)},
                   {"remainder_bytes", diff.remainder_bytes + total_change(diff.look_alikes)},
                   {"remainder_places", diff.remainder_fields + diff.look_alikes.size()}};
  report.result["growth_roots"] = add_records(diff.growth, "growth", records);
  report.result["shrinkage"] = add_records(diff.shrinkage, "shrinkage", records);
  report.result["look_alikes"] = add_records(diff.look_alikes, "look_alike", records);
  records.rows.push_back({{"kind", "remainder"}, {"bytes_delta", diff.remainder_bytes}});
}

void add_list(const std::vector<GrowthRoot>& roots, const char* title, int64_t all_growth, Report& report) {
  if (roots.empty()) return;
  if (title != nullptr) report.blocks.emplace_back(Paragraph{title});
  ItemList list{.numbered = title == nullptr};
  for (const GrowthRoot& root : roots) list.items.push_back(growth_root_item(root, all_growth));
  report.blocks.emplace_back(std::move(list));
}

void add_prose(const GrowthDiff& diff, const std::string& last_path, Report& report) {
  const int64_t change = change_of(diff.live_bytes);
  report.blocks.emplace_back(
      Paragraph{fmt::format("Live heap  {}   {}, {} objects", format_series(diff.live_bytes, format_bytes),
                            format_bytes_change(change), format_count_change(change_of(diff.live_objects)))});
  if (diff.growth.empty()) report.blocks.emplace_back(Paragraph{"No field grew by enough to mention."});
  add_list(diff.growth, nullptr, total_change(diff.growth) + std::max<int64_t>(diff.remainder_bytes, 0), report);
  add_list(diff.look_alikes, "Not leaks:", 0, report);
  add_list(diff.shrinkage, "Shrank:", 0, report);
  if (diff.remainder_fields > 0) {
    report.blocks.emplace_back(Paragraph{fmt::format("   {} in {}", format_bytes_change(diff.remainder_bytes),
                                                     format_count(diff.remainder_fields, "other place"))});
  }

  const std::string changed = fmt::format("The live heap changed by {}", format_bytes_change(change));
  if (diff.growth.empty()) {
    report.summary = changed + ", and no field grew by enough to mention.";
    return;
  }
  const GrowthRoot& first = diff.growth.front();
  report.summary = fmt::format("{}; {} grew most, by {}.", changed, first.name, format_bytes(change_of(first.bytes)));
  if (first.types.empty()) return;
  const std::string& type = first.application_type && first.application_type->objects > 0
                                ? first.application_type->source_name
                                : first.types.front().source_name;
  report.hints.push_back({"See every path to what piles up.", command_line({"paths", last_path, "--type", type})});
}

}  // namespace

Result<Report> diff_report(const std::vector<std::string>& paths, std::optional<Bytes> smallest,
                           const QueryOptions& options) {
  std::vector<Warnings> warnings(paths.size());
  std::vector<ProcessFacts> facts(paths.size());
  const auto load = [&](size_t position) -> Result<std::shared_ptr<const HeapGraph>> {
    HR_TRY(heap, load_heap(paths[position], options));
    facts[position] = heap->facts;
    warnings[position] = heap->warnings;
    for (Warning& warning : warnings[position]) warning.message = paths[position] + ": " + warning.message;
    return graph_alone(heap);
  };
  HR_TRY(tree, assign_owners(paths.size(), load, options.input.work));
  const GrowthDiff diff =
      diff_ownership(tree, {options.top, smallest.value_or(kSmallestChange), smallest ? 0 : kSmallestShare});

  Report report{.command = "diff"};
  for (const Warnings& some : warnings) report.add_warnings(some);
  report.add_warnings(series_warnings(paths, facts));
  add_data(diff, report);
  add_prose(diff, paths.back(), report);
  if (options.figures) report.figures = {ownership_figure(tree), series_figure(diff)};
  return report;
}

}  // namespace heaproot
