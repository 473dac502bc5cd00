#include "reports/layout/layout_reports.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "dumpreader/clr/layout_checks.h"
#include "dumpreader/layouts/derive_layout.h"
#include "dumpreader/layouts/layout_rules.h"
#include "dumpreader/sources/input_file.h"
#include "heapgraph/input/open_input.h"
#include "reports/layout/layout_file.h"

namespace heaproot {
namespace {

std::string outcome_name(LayoutCheck::Outcome outcome) {
  if (outcome == LayoutCheck::Outcome::Untested) return "untested";
  return outcome == LayoutCheck::Outcome::Passed ? "passed" : "failed";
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

/// Keys that have a rule and that the base's kind of runtime uses, but that the file did not give.
std::vector<std::string_view> keys_not_found(const DerivedLayout& derived) {
  static constexpr auto kPerModuleOnly = std::to_array<std::string_view>(
      {"ee_class.counts_position", "statics.domain_local_module", "statics.dynamic_classes", "statics.module_statics",
       "statics.module_index", "statics.dynamic_class_id", "statics.module_thread_statics"});
  static constexpr auto kPerTypeOnly = std::to_array<std::string_view>(
      {"method_table.auxiliary_data", "method_table.auxiliary_loader_module", "ee_class.instance_field_count",
       "ee_class.static_field_count", "statics.type_statics", "statics.thread_static_index",
       "statics.thread_static_arrays", "statics.collectible_thread_static_handles"});
  const bool is_per_type = derived.layout.statics.scheme == StaticsScheme::PerType;
  const auto unused = is_per_type ? std::span<const std::string_view>(kPerModuleOnly) : kPerTypeOnly;
  std::vector<std::string_view> keys;
  for (const LayoutKey& key : layout_keys()) {
    const bool has_rule = std::ranges::count(layout_rules(), key.name, &LayoutRule::key) > 0;
    if (has_rule && !derived.formulas.contains(key.name) && std::ranges::count(unused, key.name) == 0)
      keys.push_back(key.name);
  }
  return keys;
}

Result<DerivedLayout> derive_from_file(const std::string& path, const std::string& base_table) {
  const RuntimeLayout* base = nullptr;
  if (!base_table.empty()) {
    HR_TRY(named, layout_named(base_table));
    base = named;
  }
  HR_TRY(file, open_debug_file(path));
  auto derived = derive_layout(*file, base);
  if (derived) return derived;
  return fail(derived.error().code, fmt::format("{}: {}", path, derived.error().message),
              {{"Give the runtime's own symbols, with types: libcoreclr.so.dbg or coreclr.pdb.",
                "dotnet-symbol --symbols libcoreclr.so"}});
}

}  // namespace

Result<Report> layout_show_report(const std::string& path, const QueryOptions& options) {
  HR_TRY(input, open_heap_input(path, options.input));
  if (input->target() == nullptr) {
    return fail(ErrorCode::UnknownFormat, path + " holds a finished graph, which needs no layout; give a dump or pid:N",
                {collect_dump_hint()});
  }
  const RuntimeLayout* given = options.input.layout.get();
  HR_TRY(heap, ManagedHeap::open(*input->target(), options.input.binaries, given));
  const RuntimeLayout& layout = heap->layout();
  std::vector<LayoutCheck> checks = check_layout(*heap);
  checks.push_back(check_heap_walk(*heap, options.input.work));

  Report report{.command = "layout show"};
  const std::string name = layout_name(layout);
  report.summary =
      fmt::format("The {} {} passed {} of {} checks.", given != nullptr ? "layout file for" : "table", name,
                  std::ranges::count(checks, LayoutCheck::Outcome::Passed, &LayoutCheck::outcome), checks.size());
  report.blocks.emplace_back(Paragraph{report.summary});
  Table table{{{"Check", Table::Content::Text}, {"Result", Table::Content::Text}, {"Evidence", Table::Content::Text}}};
  Json rows = Json::array();
  for (const LayoutCheck& check : checks) {
    table.rows.push_back({check.name, outcome_name(check.outcome), check.evidence});
    rows.push_back({{"name", check.name}, {"result", outcome_name(check.outcome)}, {"evidence", check.evidence}});
  }
  report.blocks.emplace_back(std::move(table));
  report.result = {{"name", name},
                   {"source", given != nullptr ? "file" : "built_in"},
                   {"checks", std::move(rows)},
                   {"layout", layout_json(layout)}};
  add_layout_rows(report, layout, [&](const LayoutKey& /*key*/) { return given != nullptr ? "the file" : name; });
  report.add_warnings(heap->warnings());
  report.add_warnings(layout_warnings(checks));
  return report;
}

Result<Report> layout_derive_report(const std::string& path, const std::string& base, std::optional<int> major) {
  HR_TRY(derived, derive_from_file(path, base));
  RuntimeLayout& layout = derived.layout;
  layout.major = major.value_or(layout.major);
  const std::string base_table = layout_name(*derived.base);
  const std::vector<std::string_view> changed = differing_keys(layout, *derived.base);
  Json formulas = Json::object();
  std::vector<std::string_view> from_base;
  for (const LayoutKey& key : layout_keys()) {
    if (derived.formulas.contains(key.name)) {
      formulas[std::string(key.name)] = derived.formulas.at(key.name);
    } else {
      from_base.push_back(key.name);
    }
  }

  Report report{.command = "layout derive"};
  report.summary =
      fmt::format("A table for {}: {} from the debug information and {} from {}, from which it differs in {}.",
                  layout_name(layout), format_count(formulas.size(), "key"), from_base.size(), base_table,
                  changed.empty() ? "none" : format_count(changed.size()));
  report.blocks.emplace_back(Paragraph{report.summary});
  report.result = {{"name", layout_name(layout)}, {"base", base_table}, {"derived", std::move(formulas)},
                   {"from_base", from_base},      {"changed", changed}, {"layout", layout_json(layout)}};
  add_layout_rows(report, layout, [&](const LayoutKey& key) {
    return derived.formulas.contains(key.name) ? std::string(derived.formulas.at(key.name)) : base_table;
  });
  if (const std::vector<std::string_view> missing = keys_not_found(derived); !missing.empty()) {
    report.add_warnings({{"members_not_found",
                          fmt::format("the file does not settle {}, whose values in {} may not hold for this build: {}",
                                      format_count(missing.size(), "key"), base_table, fmt::join(missing, ", "))}});
  }
  report.hints.push_back(
      {"Save it with -o layout.json, then check it against a dump.", "heaproot layout show DUMP --layout layout.json"});
  return report;
}

}  // namespace heaproot
