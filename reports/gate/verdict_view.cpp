#include "reports/gate/verdict_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/gate/rules.h"
#include "analysis/heaps/loaded_heap.h"
#include "base/text.h"
#include "heapgraph/step_labels.h"
#include "reports/figures/growth_figures.h"
#include "reports/path_text.h"
#include "reports/queries/growth_root_view.h"

namespace heaproot {
namespace {

constexpr int64_t kSmallestListedGrowth = 1000;

std::string format_amount(int64_t amount, std::string_view unit, bool as_change) {
  if (unit == kInInstances) return format_count(amount, "instance");
  return (as_change ? format_bytes_change(amount) : format_bytes(amount)) +
         (unit == kInBytesPerRound ? " a round" : "");
}

std::string format_most(uint64_t budget, std::string_view unit) {
  return format_amount(static_cast<int64_t>(std::min<uint64_t>(budget, INT64_MAX)), unit, false);
}

std::string violation_message(const Check& check, const Violation& found) {
  const std::string subject = found.subject.empty() ? "The live heap" : found.subject;
  const std::string measured = format_amount(found.measured, found.unit, false);
  std::string message = found.unit == kInInstances ? fmt::format("{} has {} alive", subject, measured)
                        : found.measured < 0       ? subject + " shrank"
                                                   : fmt::format("{} grew by {}", subject, measured);
  if (found.error > 0) message += ", give or take " + format_most(found.error, found.unit);
  message +=
      fmt::format("; {} permits {}", check.rule, found.budget == 0 ? "none" : format_most(found.budget, found.unit));
  if (found.root != nullptr && found.root->name != found.subject) message += ". The main holder is " + found.root->name;
  return message + (found.doubt.empty() ? "." : ". This is not certain: " + found.doubt + ".");
}

Item violation_item(const Check& check, const Violation& found) {
  Item item = found.root != nullptr ? growth_root_item(*found.root, 0) : Item{};
  if (found.root != nullptr && found.root->name != found.subject) {
    item.details.insert(item.details.begin(), fmt::format("mostly through {}: {}", found.root->name, item.note));
    item.note.clear();
  }
  item.figures = (found.error > 0 ? "~" : "") + format_amount(found.measured, found.unit, true);
  item.name = found.subject.empty() ? "Live heap" : found.subject;
  item.path = shortened(found.path);
  item.details.insert(item.details.begin(),
                      fmt::format("budget: {} ({}{})", format_most(found.budget, found.unit), check.rule,
                                  check.line == 0 ? "" : fmt::format(", line {}", check.line)));
  if (found.root == nullptr && !found.path.empty() && found.path.front().root_kind == RootKind::Stack)
    item.details.emplace_back(
        "A local variable may live until its method returns. Do the work in a method of its own.");
  if (!found.doubt.empty()) item.details.push_back("Not certain: " + found.doubt + ".");
  return item;
}

Json optional_text(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace

VerdictView::VerdictView(const std::string& command, const Budget& budget, const QueryOptions& options)
    : options_(options), report_{.command = command} {
  report_.result = {{"verdict", nullptr}, {"budget_file", optional_text(budget.file)}};
  for (const char* list : {"violations", "doubts", "obstacles", "checks", "allowances", "series", "growth_roots"})
    report_.result[list] = Json::array();
  report_.records.columns = {"outcome", "rule", "subject", "measured", "budget",
                             "unit",    "root", "path",    "series",   "message"};
}

void VerdictView::add_obstacle(Warning obstacle) {
  obstacle.partial = true;
  outcome_ = std::max(outcome_, Outcome::Inconclusive);
  if (report_.result["obstacles"].empty()) headlines_[Outcome::Inconclusive] = obstacle.message + ".";
  report_.result["obstacles"].push_back({{"code", obstacle.code}, {"message", obstacle.message}});
  report_.records.rows.push_back({{"outcome", "inconclusive"}, {"rule", obstacle.code}, {"message", obstacle.message}});
  report_.add_warnings({obstacle});
}

void VerdictView::add_check(const std::string& series_name, const Check& check, bool inputs_sound, ItemList& items,
                            Table& table) {
  const Outcome outcome = inputs_sound ? check.outcome() : Outcome::Inconclusive;
  const Json row = {{"outcome", outcome_name(outcome)},
                    {"rule", check.rule},
                    {"subject", optional_text(check.subject)},
                    {"measured", check.measured},
                    {"budget", check.budget},
                    {"unit", check.unit},
                    {"line", check.line == 0 ? Json() : Json(check.line)},
                    {"series", optional_text(series_name)}};
  const size_t index = report_.result["checks"].size();
  report_.result["checks"].push_back(row);
  if (check.violations.empty()) report_.records.rows.push_back(row);
  table.rows.push_back({std::string(outcome_name(outcome)), check.rule, format_amount(check.measured, check.unit, true),
                        format_most(check.budget, check.unit), check.subject});

  for (Violation found : check.violations) {
    if (!inputs_sound) found.doubt = "an input is incomplete";
    const Outcome own = found.doubt.empty() ? Outcome::Leak : Outcome::Inconclusive;
    const std::string message = violation_message(check, found);
    Json entry = row;
    entry.update({{"outcome", outcome_name(own)},
                  {"subject", optional_text(found.subject)},
                  {"measured", found.measured},
                  {"budget", found.budget},
                  {"unit", found.unit},
                  {"error", found.error},
                  {"path", labels_of(found.path)},
                  {"root", found.root != nullptr ? Json(found.root->name) : Json()},
                  {"advice", found.root != nullptr ? growth_root_json(*found.root)["advice"] : Json()},
                  {"message", message},
                  {"check", index}});
    report_.records.rows.push_back(entry);
    report_.result[own == Outcome::Leak ? "violations" : "doubts"].push_back(std::move(entry));
    headlines_.try_emplace(own, message);
    if (items.items.size() < options_.top) items.items.push_back(violation_item(check, found));
  }
}

void VerdictView::add_growth(const SeriesInputs& inputs, const HeapSeries& series) {
  const GrowthDiff& diff = series.diff;
  if (options_.figures) {
    if (series.rounds() > 1) report_.figures.emplace_back(series_figure(diff));
    report_.figures.emplace_back(ownership_figure(series.tree));
  }
  report_.result["series"].push_back({{"name", optional_text(inputs.name)},
                                      {"inputs", inputs.paths},
                                      {"live_bytes", diff.live_bytes},
                                      {"live_bytes_delta", change_of(diff.live_bytes)}});
  for (const GrowthRoot& root : std::span(diff.growth).first(std::min(diff.growth.size(), options_.top))) {
    if (change_of(root.bytes) >= kSmallestListedGrowth)
      report_.result["growth_roots"].emplace_back(growth_root_json(root))["series_name"] = optional_text(inputs.name);
  }
  report_.blocks.emplace_back(Paragraph{
      fmt::format("Live heap{}  {}   {}", inputs.name.empty() ? "" : " in " + inputs.name,
                  format_series(diff.live_bytes, format_bytes), format_bytes_change(change_of(diff.live_bytes)))});
}

void VerdictView::add(const SeriesInputs& inputs, const HeapSeries& series, const Judgement& judgement) {
  outcome_ = std::max(outcome_, judgement.outcome());
  for (const Warning& warning : judgement.warnings)
    warning.partial ? add_obstacle(warning) : report_.add_warnings({warning});
  add_growth(inputs, series);

  using enum Table::Content;
  ItemList items;
  Table checks{{{"Result", Text}, {"Rule", Name}, {"Measured"}, {"Budget"}, {"For", Name}}};
  const bool sound = std::ranges::none_of(judgement.warnings, &Warning::partial);
  size_t violations = 0;
  for (const Check& check : judgement.checks) {
    add_check(inputs.name, check, sound, items, checks);
    violations += check.violations.size();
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
  for (const auto& [allowance, bytes, used] : judgement.allowances) {
    report_.result["allowances"].push_back({{"path", allowance.path},
                                            {"reason", allowance.reason},
                                            {"used", used},
                                            {"bytes_delta", bytes},
                                            {"line", allowance.line == 0 ? Json() : Json(allowance.line)},
                                            {"series", optional_text(inputs.name)}});
    allowed.rows.push_back({used ? format_bytes_change(bytes) : "unused", allowance.path, allowance.reason});
  }
  if (!allowed.rows.empty()) report_.blocks.emplace_back(std::move(allowed));

  headlines_.try_emplace(Outcome::Pass, fmt::format("The live heap changed by {} over {}, within the budget.",
                                                    format_bytes_change(change_of(series.diff.live_bytes)),
                                                    format_count(series.rounds(), "round")));
  if (judgement.outcome() != Outcome::Pass && sound && inputs.paths.size() > 1) {
    std::vector<std::string> words = inputs.paths;
    words.insert(words.begin(), "diff");
    report_.hints.push_back({"See all that grew.", command_line(words)});
  }
}

Report VerdictView::finish() {
  using enum Verdict::Tone;
  report_.verdict = outcome_ == Outcome::Pass   ? Verdict{Good, "Pass"}
                    : outcome_ == Outcome::Leak ? Verdict{Bad, "Leak"}
                                                : Verdict{Unsure, "Inconclusive"};
  report_.result["verdict"] = outcome_name(outcome_);
  report_.summary = headlines_[outcome_];
  return std::move(report_);
}

}  // namespace heaproot
