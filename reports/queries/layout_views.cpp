#include "reports/queries/layout_views.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "analysis/layouts/layout_file.h"

namespace heaproot {
namespace {

std::string outcome_name(LayoutCheck::Outcome outcome) {
  if (outcome == LayoutCheck::Outcome::Untested) return "untested";
  return outcome == LayoutCheck::Outcome::Passed ? "passed" : "failed";
}

struct SourceWords {
  std::string_view code;
  std::string_view title;
  /// Of each key. Empty for the table's name.
  std::string_view origin;
};

SourceWords words_for(LayoutSource source) {
  if (source == LayoutSource::File) return {"file", "layout file for", "the file"};
  if (source == LayoutSource::Descriptor) return {"descriptor", "runtime's own layout of", "its contracts"};
  return {"built_in", "table", ""};
}

/// Adds every key to the report's blocks and records.
void add_layout_rows(Report& report, const RuntimeLayout& layout,
                     const std::function<std::string(const LayoutKey&)>& source_of) {
  Table table{{{"Key", Table::Content::Text}, {"Value"}, {"From", Table::Content::Text}}};
  report.records.columns = {"key", "value", "from"};
  for (const LayoutKey& key : layout_keys()) {
    const Json value = layout_value_json(key, layout);
    const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
    table.rows.push_back({std::string(key.name), text, source_of(key)});
    report.records.rows.push_back(
        {{"key", key.name}, {"value", value.is_array() ? Json(text) : value}, {"from", source_of(key)}});
  }
  report.blocks.emplace_back(std::move(table));
}

}  // namespace

Report layout_show_report(const CheckedLayout& checked) {
  const RuntimeLayout& layout = checked.layout;
  const std::vector<LayoutCheck>& checks = checked.checks;
  Report report{.command = "layout show"};
  const std::string name = layout_name(layout);
  const SourceWords words = words_for(checked.source);
  report.summary =
      fmt::format("The {} {} passed {} of {} checks.", words.title, name,
                  std::ranges::count(checks, LayoutCheck::Outcome::Passed, &LayoutCheck::outcome), checks.size());
  report.blocks.emplace_back(Paragraph{report.summary});
  Table table{{{"Check", Table::Content::Text}, {"Result", Table::Content::Text}, {"Evidence", Table::Content::Text}}};
  Json rows = Json::array();
  for (const LayoutCheck& check : checks) {
    table.rows.push_back({check.name, outcome_name(check.outcome), check.evidence});
    rows.push_back({{"name", check.name}, {"result", outcome_name(check.outcome)}, {"evidence", check.evidence}});
  }
  report.blocks.emplace_back(std::move(table));
  report.result = {
      {"name", name}, {"source", words.code}, {"checks", std::move(rows)}, {"layout", layout_json(layout)}};
  add_layout_rows(report, layout,
                  [&](const LayoutKey& /*key*/) { return words.origin.empty() ? name : std::string(words.origin); });
  report.add_warnings(checked.warnings);
  return report;
}

Report layout_derive_report(const LayoutDerivation& derivation) {
  const DerivedLayout& derived = derivation.derived;
  const RuntimeLayout& layout = derived.layout;
  const std::vector<std::string_view>& from_base = derivation.keys_from_base;
  const std::vector<std::string_view>& changed = derivation.changed_keys;
  const std::string base_table = layout_name(*derived.base);
  Json formulas = Json::object();
  for (const LayoutKey& key : layout_keys()) {
    if (derived.formulas.contains(key.name)) formulas[std::string(key.name)] = derived.formulas.at(key.name);
  }

  Report report{.command = "layout derive"};
  report.summary =
      fmt::format("A table for {}: {} from the debug information and {} from {}, from which it differs in {}.",
                  layout_name(layout), format_count(layout_keys().size() - from_base.size(), "key"), from_base.size(),
                  base_table, changed.empty() ? "none" : format_count(changed.size()));
  report.blocks.emplace_back(Paragraph{report.summary});
  report.result = {{"name", layout_name(layout)}, {"base", base_table}, {"derived", std::move(formulas)},
                   {"from_base", from_base},      {"changed", changed}, {"layout", layout_json(layout)}};
  add_layout_rows(report, layout, [&](const LayoutKey& key) {
    return derived.formulas.contains(key.name) ? std::string(derived.formulas.at(key.name)) : base_table;
  });
  report.add_warnings(derivation.warnings);
  report.hints.push_back(
      {"Save it with -o layout.json, then check it against a dump.", "heaproot layout show DUMP --layout layout.json"});
  return report;
}

}  // namespace heaproot
