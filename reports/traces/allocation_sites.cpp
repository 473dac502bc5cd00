#include "reports/traces/allocation_sites.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "heapgraph/framework/catalogue.h"
#include "heapgraph/names.h"
#include "reports/traces/event_names.h"

namespace heaproot {
namespace {

constexpr size_t kSiteTypesInJson = 5;
constexpr size_t kSiteStacksInJson = 5;
constexpr size_t kSiteTypesInText = 2;
constexpr size_t kSiteLinesInText = 2;

struct Match {
  /// As the heap names it.
  std::string name;
  const AllocatedType* type;
};

/// The application's types first: a string or a byte array is allocated in many places, most of them innocent.
std::vector<Match> sampled_types_of(const Json& entry, const std::map<std::string, const AllocatedType*>& by_key) {
  std::vector<Match> matches;
  for (const Json& type : entry.value("types", Json::array())) {
    const std::string name = type.value("name", "");
    const auto found = by_key.find(type_match_key(name));
    if (found != by_key.end() && type.value("bytes_delta", int64_t{1}) > 0) matches.push_back({name, found->second});
  }
  std::ranges::stable_partition(matches, [](const Match& match) { return !is_framework_name(match.name); });
  matches.resize(std::min(matches.size(), kSiteTypesInJson));
  return matches;
}

Json match_json(const Allocations& allocations, const Match& match) {
  Json stacks = Json::array();
  for (const AllocatingStack& stack : match.type->stacks) {
    if (stacks.size() < kSiteStacksInJson) stacks.push_back(allocations.stack_json(stack));
  }
  return {{"type", match.name},
          {"sampled", true},
          {"matched_by", "type"},
          {"bytes", match.type->weight.amount},
          {"samples", match.type->weight.samples},
          {"stacks", std::move(stacks)}};
}

std::vector<std::string> match_lines(const Allocations& allocations, std::span<const Match> matches) {
  if (matches.empty()) return {"the trace sampled no allocation of its types"};
  std::vector<std::string> lines;
  for (const Match& match : matches.first(std::min(matches.size(), kSiteTypesInText))) {
    const Weight& weight = match.type->weight;
    lines.push_back(
        fmt::format("{} is allocated by (sampled, matched by type; ~{} in {}):", short_type_name(match.name),
                    format_bytes(weight.amount), format_count(weight.samples, "sample")));
    for (const auto& [line, bytes] : allocations.stack_lines(*match.type, kSiteLinesInText)) {
      const std::string share = format_share(static_cast<double>(bytes), static_cast<double>(weight.amount));
      lines.push_back(fmt::format("  {:>4}  {}", share, line));
    }
  }
  return lines;
}

std::vector<Item*> numbered_items(Report& report) {
  std::vector<Item*> items;
  for (Block& block : report.blocks) {
    auto* list = std::get_if<ItemList>(&block);
    if (list == nullptr || !list->numbered) continue;
    for (Item& item : list->items) items.push_back(&item);
  }
  return items;
}

}  // namespace

void add_allocation_sites(const Allocations& allocations, const std::string& list, Report& report) {
  // What the trace lacks takes nothing from the figures on the heap, so it does not make the answer partial.
  Warnings warnings = allocations.facts.warnings();
  warnings.insert(warnings.end(), allocations.warnings.begin(), allocations.warnings.end());
  for (Warning& warning : warnings) {
    warning.partial = false;
    warning.message = "--trace: " + warning.message;
    if (warning.code == "several_processes") warning.message.replace(warning.message.rfind("--"), 2, "--trace-");
  }
  if (allocations.types.empty()) {
    warnings.push_back({"no_allocation_samples",
                        "--trace: the trace has no allocation samples",
                        false,
                        {{"Record them.", "heaproot trace collect -p PID --profile alloc -o app.nettrace"}}});
  }
  report.add_warnings(warnings);

  std::map<std::string, const AllocatedType*> by_key;
  for (const AllocatedType& type : allocations.types) by_key.emplace(type_match_key(type.name), &type);
  std::vector<Item*> items = numbered_items(report);
  for (Json& entry : report.result[list]) {
    const std::vector<Match> matches = sampled_types_of(entry, by_key);
    Json& sites = entry["allocations"] = Json::array();
    for (const Match& match : matches) sites.push_back(match_json(allocations, match));
    const auto item = std::ranges::find(items, entry.value("name", entry.value("subject", "")), &Item::name);
    if (item == items.end() || entry.value("types", Json()).empty() || by_key.empty()) continue;
    // The advice stays last.
    std::vector<std::string>& details = (*item)->details;
    const std::vector<std::string> lines = match_lines(allocations, matches);
    details.insert(details.end() - (details.empty() ? 0 : 1), lines.begin(), lines.end());
    items.erase(item);
  }
}

Result<Report> with_allocation_sites(const std::optional<TraceInput>& trace, const std::string& list, const Work& work,
                                     const std::function<Result<Report>()>& query) {
  if (!trace) return query();
  HR_TRY(allocations, read_allocations(*trace, work));
  HR_TRY(report, query());
  add_allocation_sites(allocations, list, report);
  return std::move(report);
}

}  // namespace heaproot
