// A budget held against a series of heaps.
#pragma once

#include "analysis/gate/budget.h"
#include "analysis/gate/heap_series.h"
#include "analysis/native/memory_notes.h"

namespace heaproot {

/// From best to worst.
enum class Outcome : uint8_t { Pass, Inconclusive, Leak };

enum class BudgetUnit : uint8_t { Size, SizePerRound, Instances, Count, CountPerRound };

/// Why a figure over its limit may be no leak.
enum class Doubt : uint8_t {
  None,
  IncompleteInput,
  WithinSampleError,
  LateJump,
  LevellingOff,
  Restarted,
  /// No object has the type, and the inputs do not list all the types that exist.
  TypeMayBeMistyped,
  /// Only stacks or the finalization queue hold the instances.
  MayBeTransient,
  /// The figure is all that an allocator has, so it may be of freed blocks.
  BlocksNotRead,
  /// There is no figure: an input knows only the managed heap, or has a damaged arena.
  NotMeasured,
};

/// A limit that is exceeded, or may be.
struct Violation {
  /// The root, type or namespace at fault. Empty for the whole heap.
  std::string subject;
  int64_t measured = 0;
  uint64_t budget = 0;
  BudgetUnit unit = BudgetUnit::Size;
  Bytes error = 0;
  /// To where most of it is held.
  RetentionPath path;
  /// The root that accounts for most of it, in `HeapSeries::diff`. May be null.
  const GrowthRoot* root = nullptr;
  Doubt doubt = Doubt::None;
  /// Of sustained growth: in all it is no more than a sound program may take once.
  bool is_small_so_far = false;
  /// For growth outside the managed heap that no root accounts for.
  std::optional<MemoryNote> note;

  bool is_certain() const { return doubt == Doubt::None; }
  /// Whether more rounds could settle it.
  bool needs_more_rounds() const {
    return doubt == Doubt::LateJump || doubt == Doubt::LevellingOff || doubt == Doubt::Restarted;
  }
  Outcome outcome() const { return is_certain() ? Outcome::Leak : Outcome::Inconclusive; }
};

/// One limit of the budget, or of an allowance.
struct Check {
  std::string rule;
  std::string subject;
  BudgetLine line = 0;
  uint64_t budget = 0;
  BudgetUnit unit = BudgetUnit::Size;
  /// For a limit on each root, the worst.
  int64_t measured = 0;
  std::vector<Violation> violations;
  bool of_allowance = false;
  /// If not, it can neither pass nor fail: what a damaged heap lacks looks like growth in the next one.
  bool inputs_complete = true;
  Limit::Resource resource = Limit::Resource::Managed;

  Outcome outcome() const;
};

struct AllowanceUse {
  Allowance allowance;
  int64_t bytes = 0;
  bool used = false;
  int64_t native = 0;
};

struct Judgement {
  std::vector<Check> checks;
  std::vector<AllowanceUse> allowances;
  /// Large growth that would fail by default, of a kind on which the budget has no limit.
  std::vector<Check> unjudged;
  Warnings warnings;

  bool inputs_complete() const;
  Outcome outcome() const;
};

/// The result points into `series`. Fails if the budget names a type that does not exist.
Result<Judgement> judge(const HeapSeries& series, const Budget& budget);

/// `budget`, with allowances for the roots whose growth it does not admit.
Result<Budget> draft_budget(const HeapSeries& series, Budget budget);

}  // namespace heaproot
