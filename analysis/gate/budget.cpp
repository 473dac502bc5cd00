#include "analysis/gate/budget.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace heaproot {
namespace {

std::string toml_string(std::string_view text) {
  std::string out = "\"";
  for (const char letter : printable(text)) {
    if (letter == '"' || letter == '\\') out += '\\';
    out += letter;
  }
  return out + '"';
}

/// Exact, unlike format_bytes.
std::string toml_size(Bytes bytes) {
  for (const auto& [unit, name] :
       {std::pair<Bytes, const char*>{1'000'000'000, "GB"}, {1'000'000, "MB"}, {1000, "KB"}}) {
    if (bytes > 0 && bytes % unit == 0) return fmt::format("\"{} {}\"", bytes / unit, name);
  }
  return std::to_string(bytes);
}

}  // namespace

std::string Limit::key() const {
  if (quantity == Quantity::NoLive) return "no_live";
  if (quantity == Quantity::SustainedGrowth) return "max_sustained_growth";
  if (scope == Scope::EachRoot) return "max_root_growth";
  const char* table = scope == Scope::Root        ? "root."
                      : scope == Scope::Type      ? "type."
                      : scope == Scope::Namespace ? "namespace."
                                                  : "";
  const char* name = quantity == Quantity::Growth      ? "max_growth"
                     : quantity == Quantity::Instances ? "max_instances"
                                                       : "max_growth_per_round";
  return std::string(table) + name;
}

void Budget::set(Limit limit) {
  std::erase_if(limits,
                [&](const Limit& other) { return other.key() == limit.key() && other.subject == limit.subject; });
  limits.push_back(std::move(limit));
}

std::vector<Limit> Budget::limits_in_force() const {
  if (!limits.empty()) return limits;
  return {{Limit::Scope::EachRoot, Limit::Quantity::SustainedGrowth, "", kDefaultSustainedGrowth}};
}

std::string format_budget(const Budget& budget) {
  std::string top;
  std::string no_live;
  std::string tables;
  for (const Limit& limit : budget.limits_in_force()) {
    const std::string key = limit.key();
    const std::string value = limit.counts_instances() ? std::to_string(limit.most) : toml_size(limit.most);
    if (limit.quantity == Limit::Quantity::NoLive) {
      no_live += (no_live.empty() ? "" : ", ") + toml_string(limit.subject);
    } else if (const size_t dot = key.find('.'); dot == std::string::npos) {
      top += fmt::format("{} = {}\n", key, value);
    } else {
      tables += fmt::format("\n[[{}]]\n{} = {}\n{} = {}\n", key.substr(0, dot),
                            limit.scope == Limit::Scope::Root ? "path" : "name", toml_string(limit.subject),
                            key.substr(dot + 1), value);
    }
  }
  if (!no_live.empty()) top += fmt::format("no_live = [{}]\n", no_live);
  for (const Allowance& allowance : budget.allowances) {
    tables += fmt::format("\n[[allow]]\npath = {}\nreason = {}\n", toml_string(allowance.path),
                          toml_string(allowance.reason));
    if (allowance.max_growth) tables += fmt::format("max_growth = {}\n", toml_size(*allowance.max_growth));
    if (allowance.max_growth_per_round)
      tables += fmt::format("max_growth_per_round = {}\n", toml_size(*allowance.max_growth_per_round));
  }
  return top + tables;
}

}  // namespace heaproot
