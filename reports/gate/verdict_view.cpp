#include "reports/gate/verdict_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "heapgraph/step_labels.h"
#include "reports/figures/growth_figures.h"
#include "reports/figures/memory_figure.h"
#include "reports/gate/gate_text.h"
#include "reports/native/account_view.h"
#include "reports/path_text.h"
#include "reports/queries/growth_root_view.h"

namespace heaproot {
namespace {

/// The gate measures every field that changed, and most of them changed by a few bytes.
constexpr int64_t kSmallestListedGrowth = 1000;

Item violation_item(const Check& check, const Violation& found, const ViewOptions& options) {
  Item item = found.root != nullptr ? growth_root_item(*found.root, 0, options) : Item{};
  if (!item.finding.empty()) item.details.insert(item.details.begin(), item.finding);
  if (found.root != nullptr && found.root->name != found.subject) {
    item.details.insert(item.details.begin(), fmt::format("mostly through {}: {}", found.root->name, item.note));
    item.note.clear();
  }
  item.figures = (found.error > 0 ? "~" : "") + format_amount(found.measured, found.unit, true);
  item.name = found.subject.empty() ? "Live heap" : found.subject;
  item.path = shown_path(found.path, options);
  if (found.note) {
    item.details = found.note->evidence;
    item.fix = found.note->advice;
  }
  if (found.doubt == Doubt::NotMeasured) item.figures.clear();
  item.finding = fmt::format("budget: {} ({}{})", format_limit(found.budget, found.unit), check.rule,
                             check.line == 0 ? "" : fmt::format(", line {}", check.line));
  if (found.root == nullptr && !found.path.empty() && found.path.front().root_kind == RootKind::Stack)
    item.fix = "A local variable may live until its method returns. Do the work in a method of its own.";
  if (!found.is_certain()) item.details.push_back(fmt::format("Not certain: {}.", doubt_text(found.doubt)));
  return item;
}

/// A root may be over the limits on managed and on native memory. The larger figure is the one to tell.
bool is_told_by_another(const Judgement& judgement, const Violation& found) {
  return std::ranges::any_of(judgement.checks, [&](const Check& check) {
    return check.resource == Limit::Resource::Native &&
           std::ranges::any_of(check.violations, [&](const Violation& other) {
             return found.root != nullptr && other.root == found.root && other.subject == found.subject &&
                    other.unit == found.unit && other.outcome() >= found.outcome() && other.measured > found.measured;
           });
  });
}

/// Adds the limits that the chart's lines are held against: on the whole heap, and on each field.
ChartFigure with_budget(ChartFigure chart, std::span<const Limit> limits) {
  for (const Limit& limit : limits) {
    if (limit.resource != Limit::Resource::Managed || limit.scope > Limit::Scope::EachRoot || limit.is_count())
      continue;
    ChartFigure::Line line{
        .name = fmt::format("Budget ({})", limit.key()), .x = chart.lines.front().x, .is_limit = true};
    for (const double snapshot : line.x)
      line.y.push_back(static_cast<double>(limit.most) *
                       (limit.quantity == Limit::Quantity::Growth ? 1 : snapshot - 1));
    chart.lines.push_back(std::move(line));
  }
  return chart;
}

Json optional_text(const std::string& text) { return text.empty() ? Json() : Json(text); }

class VerdictView {
 public:
  VerdictView(const std::string& command, const Budget& budget, const ViewOptions& options);

  void add_obstacle(const Warning& obstacle);
  void add(const SeriesInputs& inputs, const HeapSeries& series, const Judgement& judgement);
  Report finish(const GateAnswer& answer);

 private:
  void add_check(const std::string& series_name, const Judgement& judgement, const Check& check, ItemList& items,
                 Table& table);
  void add_growth(const SeriesInputs& inputs, const HeapSeries& series);

  const ViewOptions& options_;
  std::vector<Limit> limits_;
  Report report_;
  size_t checks_ = 0;
  /// The first thing to say for each outcome.
  std::map<Outcome, std::string> headlines_;
};

VerdictView::VerdictView(const std::string& command, const Budget& budget, const ViewOptions& options)
    : options_(options), limits_(budget.limits_in_force()), report_{.command = command} {
  report_.result = {{"verdict", nullptr}, {"budget_file", optional_text(budget.file)}};
  for (const char* list :
       {"violations", "doubts", "obstacles", "checks", "unjudged", "allowances", "series", "growth_roots"})
    report_.result[list] = Json::array();
  report_.result["memory"] = nullptr;
  report_.records.columns = {"outcome", "rule", "subject", "measured", "budget",
                             "unit",    "root", "path",    "series",   "message"};
}

void VerdictView::add_obstacle(const Warning& obstacle) {
  report_.result["obstacles"].push_back({{"code", obstacle.code}, {"message", obstacle.message}});
  report_.records.rows.push_back({{"outcome", "inconclusive"}, {"rule", obstacle.code}, {"message", obstacle.message}});
  report_.add_warnings({obstacle});
}

void VerdictView::add_check(const std::string& series_name, const Judgement& judgement, const Check& check,
                            ItemList& items, Table& table) {
  const Outcome outcome = check.outcome();
  const Json row = {{"outcome", outcome_name(outcome)},
                    {"rule", check.rule},
                    {"subject", optional_text(check.subject)},
                    {"measured", check.measured},
                    {"budget", check.budget},
                    {"unit", unit_name(check.unit)},
                    {"line", check.line == 0 ? Json() : Json(check.line)},
                    {"series", optional_text(series_name)}};
  const size_t index = checks_++;
  report_.result["checks"].push_back(row);
  if (check.violations.empty()) report_.records.rows.push_back(row);
  table.rows.push_back({std::string(outcome_name(outcome)), check.rule, format_amount(check.measured, check.unit, true),
                        format_limit(check.budget, check.unit), check.subject});

  for (const Violation& found : check.violations) {
    const Outcome own = found.outcome();
    const std::string advice = violation_advice(found);
    const std::string message = violation_message(check, found);
    Json entry = row;
    entry.update({{"outcome", outcome_name(own)},
                  {"subject", optional_text(found.subject)},
                  {"measured", found.measured},
                  {"budget", found.budget},
                  {"unit", unit_name(found.unit)},
                  {"error", found.error},
                  {"path", labels_of(found.path)},
                  {"route", route_labels(found.path)},
                  {"root", found.root != nullptr ? Json(found.root->name) : Json()},
                  {"advice", advice.empty() ? Json() : Json(advice)},
                  {"message", message},
                  {"check", index}});
    report_.records.rows.push_back(entry);
    report_.result[own == Outcome::Leak ? "violations" : "doubts"].push_back(std::move(entry));
    if (is_told_by_another(judgement, found)) continue;
    headlines_.try_emplace(own, message);
    if (items.items.size() < options_.top) items.items.push_back(violation_item(check, found, options_));
  }
}

void VerdictView::add_growth(const SeriesInputs& inputs, const HeapSeries& series) {
  const GrowthDiff& diff = series.diff;
  if (options_.figures) {
    if (series.memory) report_.figures.emplace_back(memory_figure(*series.memory));
    if (series.rounds() > 1) report_.figures.emplace_back(with_budget(series_figure(diff), limits_));
    report_.figures.emplace_back(ownership_figure(series.tree, diff));
  }
  report_.result["series"].push_back({{"name", optional_text(inputs.name)},
                                      {"inputs", inputs.paths},
                                      {"live_bytes", diff.live_bytes},
                                      {"live_bytes_delta", change_of(diff.live_bytes)},
                                      {"unknown_bytes", diff.unknown_bytes},
                                      {"memory", memory_json(series.memory)}});
  if (report_.result["series"].size() == 1) report_.result["memory"] = memory_json(series.memory);
  if (series.memory) report_.blocks.emplace_back(Paragraph{process_line(*series.memory)});
  for (const GrowthRoot& root : std::span(diff.growth).first(std::min(diff.growth.size(), options_.top))) {
    if (root.growth() >= kSmallestListedGrowth)
      report_.result["growth_roots"].emplace_back(growth_root_json(root))["series_name"] = optional_text(inputs.name);
  }
  report_.blocks.emplace_back(Paragraph{
      fmt::format("Live heap{}  {}   {}", inputs.name.empty() ? "" : " in " + inputs.name,
                  format_series(diff.live_bytes, format_bytes), format_bytes_change(change_of(diff.live_bytes)))});
}

void VerdictView::add(const SeriesInputs& inputs, const HeapSeries& series, const Judgement& judgement) {
  for (const Warning& warning : judgement.warnings)
    warning.partial ? add_obstacle(warning) : report_.add_warnings({warning});
  add_growth(inputs, series);

  using enum Table::Content;
  ItemList items;
  Table checks{{{"Result", Text}, {"Rule", Name}, {"Measured"}, {"Budget"}, {"For", Name}}};
  size_t violations = 0;
  for (const Check& check : judgement.checks) {
    add_check(inputs.name, judgement, check, items, checks);
    violations += std::ranges::count_if(check.violations,
                                        [&](const Violation& found) { return !is_told_by_another(judgement, found); });
  }
  const size_t hidden = violations - items.items.size();
  if (violations > 0) report_.blocks.emplace_back(std::move(items));
  if (hidden > 0) report_.blocks.emplace_back(Paragraph{fmt::format("   and {} more", format_count(hidden))});
  if (std::ranges::all_of(judgement.checks, [](const Check& check) { return check.subject.empty(); })) {
    checks.columns.pop_back();
    for (auto& row : checks.rows) row.pop_back();
  }
  report_.blocks.emplace_back(std::move(checks));

  Table allowed{{{"Allowed"}, {"Path", Name}, {"Reason", Text}}};
  for (const auto& [allowance, bytes, used, native] : judgement.allowances) {
    report_.result["allowances"].push_back(
        {{"path", allowance.path},
         {"signature", allowance.signature.empty() ? Json() : Json(allowance.signature)},
         {"reason", allowance.reason},
         {"used", used},
         {"bytes_delta", bytes},
         {"native_bytes_delta", series.tree.knows_native ? Json(native) : Json()},
         {"line", allowance.line == 0 ? Json() : Json(allowance.line)},
         {"series", optional_text(inputs.name)}});
    allowed.rows.push_back(
        {used ? format_bytes_change(bytes + native) : "unused", allowance.subject(), allowance.reason});
  }
  if (!allowed.rows.empty()) report_.blocks.emplace_back(std::move(allowed));

  for (const Check& check : judgement.unjudged) {
    for (const Violation& found : check.violations) {
      report_.result["unjudged"].push_back({{"rule", check.rule},
                                            {"subject", optional_text(found.subject)},
                                            {"measured", found.measured},
                                            {"unit", unit_name(found.unit)},
                                            {"series", optional_text(inputs.name)}});
    }
  }
  headlines_.try_emplace(Outcome::Pass, pass_sentences(series, judgement));
  if (judgement.outcome() != Outcome::Pass && judgement.inputs_complete() && inputs.paths.size() > 1) {
    std::vector<std::string> words = inputs.paths;
    words.insert(words.begin(), "diff");
    report_.hints.push_back({"See all that grew.", command_line(words)});
  }
}

Report VerdictView::finish(const GateAnswer& answer) {
  using enum Verdict::Tone;
  const Outcome outcome = answer.outcome();
  report_.verdict = outcome == Outcome::Pass   ? Verdict{Good, "Pass"}
                    : outcome == Outcome::Leak ? Verdict{Bad, "Leak"}
                                               : Verdict{Unsure, "Inconclusive"};
  report_.result["verdict"] = outcome_name(outcome);
  if (const Warnings obstacles = answer.obstacles(); !obstacles.empty())
    headlines_[Outcome::Inconclusive] = obstacles.front().message + ".";
  report_.summary = headlines_[outcome];
  if (answer.draft == GateAnswer::Draft::Written) {
    report_.blocks.emplace_back(
        Paragraph{fmt::format("Wrote {} with {}, and judged this run by it.", answer.budget.file,
                              format_count(answer.budget.allowances.size(), "allowance"))});
  } else if (answer.draft == GateAnswer::Draft::RunIncomplete) {
    report_.blocks.emplace_back(Paragraph{"No budget was drafted, because this run is incomplete."});
  }
  return std::move(report_);
}

}  // namespace

Report gate_report(const std::string& command, GateAnswer answer, const ViewOptions& options) {
  VerdictView view(command, answer.budget, options);
  for (const Warning& obstacle : answer.unjudged) view.add_obstacle(obstacle);
  for (const JudgedSeries& series : answer.series) view.add(series.inputs, *series.heaps, series.judgement);
  Report report = view.finish(answer);
  report.gate = std::make_shared<const GateAnswer>(std::move(answer));
  return report;
}

}  // namespace heaproot
