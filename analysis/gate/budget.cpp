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
  constexpr std::array<std::string_view, kResources.size()> kResourceWords = {"", "native_", "thread_", "assembly_"};
  const std::string_view what = kResourceWords[static_cast<size_t>(resource)];
  if (quantity == Quantity::SustainedGrowth) return fmt::format("max_sustained_{}growth", what);
  if (scope == Scope::EachRoot) return "max_root_growth";
  const char* table = scope == Scope::Root        ? "root."
                      : scope == Scope::Type      ? "type."
                      : scope == Scope::Namespace ? "namespace."
                                                  : "";
  if (quantity == Quantity::Instances) return fmt::format("{}max_instances", table);
  return fmt::format("{}max_{}growth{}", table, what, quantity == Quantity::Growth ? "" : "_per_round");
}

Limit default_limit(Limit::Resource resource) {
  // Each handshake, statement and compiled method moves malloc's figures, so they get more room than a field does.
  constexpr Bytes kDefaultSustainedNativeGrowth = 32'000;
  const uint64_t most = resource == Limit::Resource::Managed  ? kDefaultSustainedGrowth
                        : resource == Limit::Resource::Native ? kDefaultSustainedNativeGrowth
                                                              : 0;
  return {Limit::Scope::EachRoot, Limit::Quantity::SustainedGrowth, "", most, 0, resource};
}

void Budget::set(Limit limit) {
  std::erase_if(limits,
                [&](const Limit& other) { return other.key() == limit.key() && other.subject == limit.subject; });
  limits.push_back(std::move(limit));
}

std::vector<Limit> Budget::limits_in_force() const {
  if (!limits.empty()) return limits;
  std::vector<Limit> defaults;
  std::ranges::transform(kResources, std::back_inserter(defaults), default_limit);
  return defaults;
}

std::string format_budget(const Budget& budget) {
  std::string top;
  std::string no_live;
  std::string tables;
  for (const Limit& limit : budget.limits_in_force()) {
    const std::string key = limit.key();
    const std::string value = limit.is_count() ? std::to_string(limit.most) : toml_size(limit.most);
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
    const bool by_path = allowance.signature.empty();
    tables += fmt::format("\n[[allow]]\n{} = {}\nreason = {}\n", by_path ? "path" : "signature",
                          toml_string(by_path ? allowance.path : allowance.signature), toml_string(allowance.reason));
    for (const auto& [key, member] : kAllowanceLimits) {
      if (const std::optional<Bytes> most = allowance.*member)
        tables += fmt::format("{} = {}\n", key, toml_size(*most));
    }
  }
  return top + tables;
}

}  // namespace heaproot
