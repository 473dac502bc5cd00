#include "reports/queries/diff_view.h"

#include <fmt/core.h>

#include "analysis/native/memory_notes.h"
#include "base/text.h"
#include "reports/figures/growth_figures.h"
#include "reports/figures/memory_figure.h"
#include "reports/native/account_view.h"
#include "reports/queries/growth_root_view.h"

namespace heaproot {
namespace {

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
                     "path",          "owners", "estimated",   "error_bytes",   "native_bytes_delta"};
  report.result = {{"live_bytes_before", diff.live_bytes.front()},
                   {"live_bytes_after", diff.live_bytes.back()},
                   {"live_bytes_delta", change_of(diff.live_bytes)},
                   {"live_objects_delta", change_of(diff.live_objects)},
                   {"series", diff.live_bytes},
                   {"unknown_bytes", diff.unknown_bytes},
                   {"growth_bytes", total_change(diff.growth)},
                   {"shrinkage_bytes", total_change(diff.shrinkage)},
                   {"remainder_bytes", diff.remainder_bytes + total_change(diff.look_alikes)},
                   {"remainder_places", diff.remainder_fields + diff.look_alikes.size()}};
  report.result["growth_roots"] = add_records(diff.growth, "growth", records);
  report.result["shrinkage"] = add_records(diff.shrinkage, "shrinkage", records);
  report.result["look_alikes"] = add_records(diff.look_alikes, "look_alike", records);
  records.rows.push_back({{"kind", "remainder"}, {"bytes_delta", diff.remainder_bytes}});
}

void add_list(const std::vector<GrowthRoot>& roots, const char* title, int64_t all_growth, const ViewOptions& options,
              Report& report, std::span<const Annotation> annotations = {}) {
  if (roots.empty()) return;
  if (title != nullptr) report.blocks.emplace_back(Paragraph{title});
  ItemList list{.numbered = title == nullptr};
  for (size_t rank = 0; rank < roots.size(); ++rank) {
    list.items.push_back(growth_root_item(roots[rank], all_growth, options,
                                          annotations.empty() ? Annotation().lines : annotations[rank].lines));
  }
  report.blocks.emplace_back(std::move(list));
}

/// Whether most of the growth is of a kind that has no growth root.
bool grew_elsewhere(const MemoryGrowth& memory) {
  using enum MemoryCause;
  return memory.cause != None && memory.cause != Managed && memory.cause != NativeHeld && memory.cause != Pools;
}

/// The account comes first. Its causes come before the growth roots if they matter more.
void add_account(const MemoryGrowth& memory, Report& report) {
  std::vector<Block> before = {Paragraph{process_line(memory)}};
  ItemList causes = memory_items(memory);
  // Garbage says less than the field that grew beside it.
  if (grew_elsewhere(memory) && memory.cause != MemoryCause::GcReserve) {
    before.emplace_back(std::move(causes));
  } else if (!causes.items.empty()) {
    report.blocks.insert(report.blocks.end(), {Paragraph{"Beside live objects:"}, std::move(causes)});
  }
  report.blocks.insert(report.blocks.begin(), before.begin(), before.end());
  if (std::string remark = account_remark(memory); !remark.empty())
    report.blocks.emplace_back(Paragraph{std::move(remark)});
  if (!grew_elsewhere(memory)) return;
  const std::string sentence = fmt::format("The process grew most in {}, by {}.", cause_text(memory.cause),
                                           format_bytes(static_cast<Bytes>(memory.share_of(memory.cause).bytes)));
  report.summary = is_reserve(memory.cause) ? report.summary + " " + sentence : sentence + " " + report.summary;
}

void add_prose(const GrowthDiff& diff, const std::string& last_path, const ViewOptions& options,
               std::span<const Annotation> annotations, Report& report) {
  const int64_t change = change_of(diff.live_bytes);
  report.blocks.emplace_back(
      Paragraph{fmt::format("Live heap  {}   {}, {} objects", format_series(diff.live_bytes, format_bytes),
                            format_bytes_change(change), format_count_change(change_of(diff.live_objects)))});
  if (std::ranges::max(diff.unknown_bytes) > 0)
    report.blocks.emplace_back(Paragraph{"Live or garbage  " + format_series(diff.unknown_bytes, format_bytes)});
  const std::string enough = diff.uncertain.empty() ? "enough to mention." : "more than the sample's error.";
  if (diff.growth.empty()) report.blocks.emplace_back(Paragraph{"No field grew by " + enough});
  int64_t all_growth = std::max<int64_t>(diff.remainder_bytes, 0);
  for (const GrowthRoot& root : diff.growth) all_growth += root.growth();
  add_list(diff.growth, nullptr, all_growth, options, report, annotations);
  add_list(diff.look_alikes, "Not leaks:", 0, options, report);
  add_list(diff.shrinkage, "Shrank:", 0, options, report);
  if (diff.remainder_fields > 0) {
    report.blocks.emplace_back(Paragraph{fmt::format("   {} in {}", format_bytes_change(diff.remainder_bytes),
                                                     format_count(diff.remainder_fields, "other place"))});
  }

  const std::string changed = fmt::format("The live heap changed by {}", format_bytes_change(change));
  if (diff.growth.empty()) {
    report.summary = changed + ", and no field grew by " + enough;
    return;
  }
  const GrowthRoot& first = diff.growth.front();
  report.summary = fmt::format("{}; {} grew most, by {}{}.", changed, first.name, format_bytes(first.growth()),
                               first.is_mostly_native() ? " with its native memory" : "");
  if (first.types.empty()) return;
  const std::string& type = first.application_type && first.application_type->objects > 0
                                ? first.application_type->source_name
                                : first.types.front().source_name;
  report.hints.push_back({"See every path to what piles up.", command_line({"paths", last_path, "--type", type})});
  if (first.sites && first.sites->sites.empty() && !first.sites->unread.empty()) {
    report.blocks.emplace_back(Paragraph{
        fmt::format("To see the code that fills a field, pass --binaries DIR with this build of {}.dll and its PDB.",
                    first.sites->unread.front())});
  }
}

}  // namespace

Report diff_report(const DiffAnswer& answer, const ViewOptions& options, std::span<const Annotation> annotations) {
  Report report{.command = "diff"};
  report.add_warnings(answer.warnings);
  add_data(answer.diff, report);
  for (size_t rank = 0; rank < annotations.size(); ++rank) {
    if (!annotations[rank].members.is_null()) report.result["growth_roots"][rank].update(annotations[rank].members);
  }
  add_prose(answer.diff, answer.inputs.back(), options, annotations, report);
  if (options.figures) report.figures = {ownership_figure(answer.tree, answer.diff), series_figure(answer.diff)};
  report.result["memory"] = memory_json(answer.memory);
  if (answer.memory) {
    add_account(*answer.memory, report);
    if (options.figures) report.figures.emplace_back(memory_figure(*answer.memory));
  } else {
    report.blocks.emplace_back(Paragraph{"Only the managed heap was compared, since an input knows nothing else."});
  }
  return report;
}

}  // namespace heaproot
