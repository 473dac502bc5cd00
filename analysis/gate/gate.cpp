#include "analysis/gate/gate.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/cursor.h"
#include "base/file.h"
#include "base/text.h"

namespace heaproot {
namespace {

bool names_types(const Budget& budget) {
  return std::ranges::any_of(budget.limits, [](const Limit& limit) {
    return limit.scope == Limit::Scope::Type || limit.scope == Limit::Scope::Namespace;
  });
}

/// Returns the budget as it reads back, with its lines.
Result<Budget> write_draft(const std::vector<JudgedSeries>& measured, const GateQuery& query) {
  Budget draft = query.budget;
  for (const JudgedSeries& series : measured) {
    HR_TRY(wider, draft_budget(*series.heaps, std::move(draft)));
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

Warnings GateAnswer::obstacles() const {
  Warnings all = unjudged;
  for (const JudgedSeries& one : series)
    std::ranges::copy_if(one.judgement.warnings, std::back_inserter(all), &Warning::partial);
  return all;
}

Outcome GateAnswer::outcome() const {
  Outcome worst = unjudged.empty() ? Outcome::Pass : Outcome::Inconclusive;
  for (const JudgedSeries& one : series) worst = std::max(worst, one.judgement.outcome());
  return worst;
}

Result<GateAnswer> run_gate(const std::vector<SeriesInputs>& inputs, const GateQuery& query, const Warnings& obstacles,
                            const AnalysisOptions& options) {
  GateAnswer answer{.budget = query.budget, .unjudged = obstacles};
  for (Warning& obstacle : answer.unjudged) obstacle.partial = true;
  bool all_whole = true;
  for (const SeriesInputs& one : inputs) {
    Result<HeapSeries> heaps = measure_series(one.paths, names_types(query.budget), options);
    if (!heaps) {
      const Error& error = heaps.error();
      if (error.code == ErrorCode::Usage) return tl::unexpected(error);
      answer.unjudged.push_back({std::string(code_name(error.code)), error.message, true, error.hints});
      continue;
    }
    all_whole = all_whole && std::ranges::none_of(heaps->warnings, &Warning::partial);
    heaps->collected = one.collected;
    answer.series.push_back({one, std::make_shared<HeapSeries>(std::move(*heaps))});
  }

  if (!query.draft_file.empty())
    answer.draft = all_whole && answer.unjudged.empty() ? GateAnswer::Draft::Written : GateAnswer::Draft::RunIncomplete;
  if (answer.draft == GateAnswer::Draft::Written) {
    HR_TRY(draft, write_draft(answer.series, query));
    answer.budget = std::move(draft);
  }
  for (JudgedSeries& one : answer.series) {
    HR_TRY(judgement, judge(*one.heaps, answer.budget));
    one.judgement = std::move(judgement);
  }
  return answer;
}

}  // namespace heaproot
