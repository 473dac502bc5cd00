// A budget held against a series of heaps.
#pragma once

#include "analysis/gate/budget.h"
#include "analysis/gate/heap_series.h"

namespace heaproot {

/// From best to worst.
enum class Outcome : uint8_t { Pass, Inconclusive, Leak };

std::string_view outcome_name(Outcome outcome);

/// A limit that is exceeded, or may be.
struct Violation {
  /// The root, type or namespace at fault. Empty for the whole heap.
  std::string subject;
  int64_t measured = 0;
  uint64_t budget = 0;
  /// "bytes", "bytes_per_round" or "instances".
  std::string_view unit;
  Bytes error = 0;
  /// To where most of it is held.
  RetentionPath path;
  /// The root that accounts for most of it, in `HeapSeries::diff`. May be null.
  const GrowthRoot* root = nullptr;
  /// If not empty, why it is not certain.
  std::string doubt;
};

/// One limit of the budget, or of an allowance.
struct Check {
  std::string rule;
  std::string subject;
  BudgetLine line = 0;
  uint64_t budget = 0;
  std::string_view unit;
  /// For a limit on each root, the worst.
  int64_t measured = 0;
  std::vector<Violation> violations;
  bool of_allowance = false;

  Outcome outcome() const;
};

struct AllowanceUse {
  Allowance allowance;
  int64_t bytes = 0;
  bool used = false;
};

struct Judgement {
  std::vector<Check> checks;
  std::vector<AllowanceUse> allowances;
  /// Partial ones make the outcome inconclusive, whatever the checks say.
  Warnings warnings;

  Outcome outcome() const;
};

/// The result points into `series`. Fails if the budget names a type that does not exist.
Result<Judgement> judge(const HeapSeries& series, const Budget& budget);

/// `budget`, with allowances for the roots whose growth it does not admit.
Result<Budget> draft_budget(const HeapSeries& series, Budget budget);

}  // namespace heaproot
