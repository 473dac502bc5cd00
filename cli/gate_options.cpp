#include "cli/gate_options.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/typed_values.h"
#include "heapgraph/diff/signature.h"

namespace heaproot {
namespace {

struct LimitFlag {
  std::string_view name;
  std::string_view value_name;
  std::string_view help;
  Limit::Scope scope;
  Limit::Quantity quantity;
  Limit::Resource resource = Limit::Resource::Managed;
};

constexpr std::array kLimitFlags = [] {
  using enum Limit::Scope;
  using enum Limit::Quantity;
  using enum Limit::Resource;
  return std::to_array<LimitFlag>({
      {"--max-growth", "SIZE", "The most that the live heap may grow by", Total, Growth},
      {"--max-growth-per-round", "SIZE", "The same, on average from one input to the next", Total, GrowthPerRound},
      {"--max-root-growth", "SIZE", "The most that any one field may grow by", EachRoot, Growth},
      {"--max-sustained-growth", "SIZE",
       "The most that a field may go on growing by each round (4KB if there is no other limit)", EachRoot,
       SustainedGrowth},
      {"--max-native-growth", "SIZE", "The most that native memory in use may grow by", Total, Growth, Native},
      {"--max-native-growth-per-round", "SIZE", "The same, on average for a round", Total, GrowthPerRound, Native},
      {"--max-sustained-native-growth", "SIZE",
       "The most that native memory may go on growing by (32KB if there is no other limit)", EachRoot, SustainedGrowth,
       Native},
      {"--max-thread-growth", "N", "The most threads that may be added", Total, Growth, Threads},
      {"--max-thread-growth-per-round", "N", "The same, on average for a round", Total, GrowthPerRound, Threads},
      {"--max-sustained-thread-growth", "N", "The most that each round may go on adding, outside the thread pool",
       EachRoot, SustainedGrowth, Threads},
      {"--max-assembly-growth", "N", "The most assemblies that may be added", Total, Growth, Assemblies},
      {"--max-assembly-growth-per-round", "N", "The same, on average for a round", Total, GrowthPerRound, Assemblies},
      {"--max-sustained-assembly-growth", "N", "The most that each round may go on generating or loading again",
       EachRoot, SustainedGrowth, Assemblies},
      {"--max-type-growth", "TYPE=SIZE", "The most that a type's own bytes may grow by", Type, Growth},
      {"--max-namespace-growth", "NAME=SIZE", "The same for all types of a namespace", Namespace, Growth},
      {"--max-instances", "TYPE=N", "The most instances that may be alive at the end", Type, Instances},
      {"--no-live", "TYPE", "No instance may be alive at the end", Type, NoLive},
  });
}();

Result<Limit> parse_limit(const LimitFlag& flag, const std::string& text) {
  const auto wrong = [&] {
    return fail(ErrorCode::Usage, fmt::format("{} takes {}, not '{}'", flag.name, flag.value_name, text));
  };
  Limit limit{.scope = flag.scope, .quantity = flag.quantity, .resource = flag.resource};
  std::string amount = text;
  if (flag.quantity == Limit::Quantity::NoLive) {
    limit.subject = text;
    return text.empty() ? Result<Limit>(wrong()) : limit;
  }
  if (contains(flag.value_name, "=")) {
    const size_t equals = text.rfind('=');
    if (equals == std::string::npos || equals == 0) return wrong();
    limit.subject = text.substr(0, equals);
    amount = text.substr(equals + 1);
  }
  if (limit.is_count()) {
    const std::optional<uint64_t> count = parse_instances(amount);
    if (!count) return wrong();
    limit.most = *count;
    return limit;
  }
  HR_TRY(size, parse_size(amount));
  limit.most = size;
  return limit;
}

}  // namespace

std::vector<Option> GateOptions::options() {
  std::vector<Option> all = {{"--budget", "FILE", "A TOML file of limits and allowances", &budget_file_}};
  for (const LimitFlag& flag : kLimitFlags) {
    const std::string name(flag.name);
    all.push_back({name, std::string(flag.value_name), std::string(flag.help), &limits_[name]});
  }
  all.push_back({"--allow", "PATH=REASON", "Leave out what is held through this field or path", &allowances_});
  all.push_back({"--allow-signature", "HEX=REASON", "Leave out the growth root that has this signature", &signatures_});
  all.push_back({"--write-budget", "FILE", "Draft a budget that admits this run's growth", &draft_file_});
  return all;
}

std::vector<std::string> GateOptions::files() const {
  return budget_file_ ? std::vector{*budget_file_} : std::vector<std::string>();
}

Result<GateQuery> GateOptions::resolve() const {
  HR_TRY(budget, budget_file_ ? read_budget_file(*budget_file_) : Budget());
  for (const LimitFlag& flag : kLimitFlags) {
    for (const std::string& text : limits_.at(std::string(flag.name))) {
      HR_TRY(limit, parse_limit(flag, text));
      budget.set(std::move(limit));
    }
  }
  for (const std::string& text : allowances_) {
    const size_t equals = text.find('=');
    if (equals == std::string::npos || equals == 0 || equals + 1 == text.size())
      return fail(
          ErrorCode::Usage,
          fmt::format("--allow takes PATH=REASON, such as 'Cache._items=bounded by its size limit', not '{}'", text));
    budget.allowances.push_back({text.substr(0, equals), text.substr(equals + 1)});
  }
  for (const std::string& text : signatures_) {
    const std::string signature = text.substr(0, text.find('='));
    if (!is_signature(signature) || text.size() < signature.size() + 2) {
      return fail(ErrorCode::Usage,
                  fmt::format("--allow-signature takes the 16 digits from JSON, = and a reason, not '{}'", text));
    }
    budget.allowances.push_back({.reason = text.substr(signature.size() + 1), .signature = signature});
  }
  GateQuery query{std::move(budget), draft_file_};
  HR_CHECK(check_gate_query(query));
  return query;
}

}  // namespace heaproot
