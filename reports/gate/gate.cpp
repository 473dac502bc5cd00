#include "reports/gate/gate.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/cursor.h"
#include "base/file.h"
#include "base/text.h"
#include "reports/gate/verdict_view.h"

namespace heaproot {
namespace {

bool names_types(const Budget& budget) {
  return std::ranges::any_of(budget.limits, [](const Limit& limit) {
    return limit.scope == Limit::Scope::Type || limit.scope == Limit::Scope::Namespace;
  });
}

/// Returns the budget as it reads back, with its lines.
Result<Budget> write_draft(const std::vector<std::pair<const SeriesInputs*, HeapSeries>>& measured,
                           const GateQuery& query) {
  Budget draft = query.budget;
  for (const auto& [inputs, series] : measured) {
    HR_TRY(wider, draft_budget(series, std::move(draft)));
    draft = std::move(wider);
  }
  const std::string text =
      "# A budget for `heaproot check` and `heaproot soak`.\n"
      "# Give each allowance its real reason, and remove it once that growth is fixed.\n" +
      format_budget(draft);
  HR_CHECK(check_gate_query(query));
  HR_CHECK(replace_file(query.draft_file, as_bytes(text), static_cast<std::filesystem::perms>(0666)));
  return parse_budget(text, query.draft_file);
}

}  // namespace

Status check_gate_query(const GateQuery& query) {
  if (query.draft_file.empty()) return {};
  std::error_code ignored;
  if (std::filesystem::exists(query.draft_file, ignored)) {
    return fail(ErrorCode::Usage,
                fmt::format("{} exists, and a draft never replaces a file; choose another name", query.draft_file));
  }
  const std::filesystem::path folder = std::filesystem::path(query.draft_file).parent_path();
  if (folder.empty() || std::filesystem::is_directory(folder, ignored)) return {};
  return fail(ErrorCode::Usage,
              fmt::format("cannot write {}: there is no folder {}", query.draft_file, folder.string()));
}

bool needs_one_heap(const Budget& budget) {
  return std::ranges::all_of(budget.limits_in_force(), &Limit::counts_instances);
}

Result<Report> gate_report(const std::string& command, const std::vector<SeriesInputs>& inputs, const GateQuery& query,
                           const Warnings& obstacles, const QueryOptions& options) {
  Warnings unreadable = obstacles;
  std::vector<std::pair<const SeriesInputs*, HeapSeries>> measured;
  bool sound = obstacles.empty();
  for (const SeriesInputs& one : inputs) {
    Result<HeapSeries> series = measure_series(one.paths, names_types(query.budget), options);
    if (!series && series.error().code == ErrorCode::Usage) return tl::unexpected(std::move(series.error()));
    sound = sound && series && std::ranges::none_of(series->warnings, &Warning::partial);
    if (!series) {
      unreadable.push_back(
          {std::string(code_name(series.error().code)), series.error().message, true, series.error().hints});
      continue;
    }
    series->collected = one.collected;
    measured.emplace_back(&one, std::move(*series));
  }

  const bool drafting = !query.draft_file.empty();
  HR_TRY(budget, drafting && sound ? write_draft(measured, query) : query.budget);
  VerdictView view(command, budget, options);
  for (const Warning& obstacle : unreadable) view.add_obstacle(obstacle);
  for (const auto& [one, series] : measured) {
    HR_TRY(judgement, judge(series, budget));
    view.add(*one, series, judgement);
  }
  Report report = view.finish();
  if (drafting) {
    report.blocks.emplace_back(
        Paragraph{sound ? fmt::format("Wrote {} with {}, and judged this run by it.", query.draft_file,
                                      format_count(budget.allowances.size(), "allowance"))
                        : "No budget was drafted, because this run is incomplete."});
  }
  return report;
}

}  // namespace heaproot
