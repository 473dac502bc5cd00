// What a gate permits. The keys of the file are a contract: see docs/gate.md.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "base/units.h"
#include "heapgraph/diff/trend.h"

namespace heaproot {

/// A line of the budget file, or 0 for a flag.
using BudgetLine = uint32_t;

struct Limit {
  enum class Scope : uint8_t { Total, EachRoot, Root, Type, Namespace };
  enum class Quantity : uint8_t { Growth, GrowthPerRound, SustainedGrowth, Instances, NoLive };
  enum class Resource : uint8_t { Managed, Native, Threads, Assemblies };

  Scope scope = Scope::Total;
  Quantity quantity = Quantity::Growth;
  /// A path pattern, a type pattern or a namespace, as the scope requires.
  std::string subject;
  /// Bytes, or a count.
  uint64_t most = 0;
  BudgetLine line = 0;
  Resource resource = Resource::Managed;

  /// As in the file: "max_growth", "type.max_instances".
  std::string key() const;
  bool counts_instances() const { return quantity == Quantity::Instances || quantity == Quantity::NoLive; }
  bool is_count() const { return counts_instances() || resource >= Resource::Threads; }
};

/// The limit on sustained growth that holds when a budget has no limit at all.
Limit default_limit(Limit::Resource resource);

inline constexpr std::array kResources = {Limit::Resource::Managed, Limit::Resource::Native, Limit::Resource::Threads,
                                          Limit::Resource::Assemblies};

/// What lies on a matching path counts against no limit but the allowance's own.
struct Allowance {
  std::string path;
  std::string reason;
  std::optional<Bytes> max_growth;
  std::optional<Bytes> max_growth_per_round;
  BudgetLine line = 0;
  /// Of the native blocks that the objects on the path hold.
  std::optional<Bytes> max_native_growth;
  std::optional<Bytes> max_native_growth_per_round;
  /// Of a growth root, in place of `path`.
  std::string signature;

  /// For people. As a path, that of a signature matches nothing.
  std::string subject() const { return signature.empty() ? path : "signature " + signature; }
};

inline constexpr auto kAllowanceLimits = std::to_array<std::pair<std::string_view, std::optional<Bytes> Allowance::*>>(
    {{"max_growth", &Allowance::max_growth},
     {"max_growth_per_round", &Allowance::max_growth_per_round},
     {"max_native_growth", &Allowance::max_native_growth},
     {"max_native_growth_per_round", &Allowance::max_native_growth_per_round}});

struct Budget {
  /// Empty if it came from flags alone.
  std::string file;
  std::vector<Limit> limits;
  std::vector<Allowance> allowances;

  /// Replaces a limit of the same key and subject.
  void set(Limit limit);
  /// `limits`, or if there are none, the defaults.
  std::vector<Limit> limits_in_force() const;
};

/// `bytes` are the file's, in UTF-8, UTF-16 or Windows' ANSI. Errors name `file` and the line.
Result<Budget> parse_budget(std::string_view bytes, const std::string& file);
Result<Budget> read_budget_file(const std::string& path);

/// The file that `parse_budget` reads back as `budget`.
std::string format_budget(const Budget& budget);

}  // namespace heaproot
