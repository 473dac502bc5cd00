// Why a whole process grew from its first account to its last. One account alone counts as growth from nothing.
#pragma once

#include <functional>

#include "heapgraph/diff/subtree_sizes.h"
#include "heapgraph/diff/trend.h"
#include "heapgraph/memory_account.h"

namespace heaproot {

enum class MemoryCause : uint8_t {
  Managed,
  NativeHeld,
  AwaitingFinalizers,
  NativeLost,
  MallocRetention,
  GcReserve,
  Pools,
  LoadedCode,
  Threads,
  Unknown,
  None,
};

/// So many more threads, assemblies or methods are no accident of warming up.
inline constexpr int64_t kManyMore = 10;
inline constexpr int64_t kManyInOneAccount = 100;
/// An assembly costs about as much as this many dynamic methods, of which a program generates dozens as it warms up.
inline constexpr int64_t kMethodsPerAssembly = 10;

/// The spellings in JSON.
std::string_view cause_name(MemoryCause cause);
std::string_view part_name(MemoryPart part);

/// Objects and blocks count in full, though what was never written is not resident. All else counts as in the parts.
struct CauseShare {
  MemoryCause cause = MemoryCause::None;
  int64_t bytes = 0;
  /// Whether it is more than a sound program's ups and downs.
  bool is_notable = false;
};

template <typename Group>
struct GroupChange {
  /// As in the last account that has it.
  Group group;
  BeforeAfter count{};
  BeforeAfter bytes{};
};

using NamedChanges = std::vector<GroupChange<NamedCount>>;

struct MemoryGrowth {
  /// Oldest first. Never empty.
  std::vector<MemoryAccount> accounts;
  /// One for each cause but `None`, the largest growth first.
  std::vector<CauseShare> shares;
  /// How much of the shares is not in the parts, because it was never written.
  int64_t unwritten = 0;
  MemoryCause cause = MemoryCause::None;

  /// Each with the largest growth first.
  NamedChanges awaiting_finalizers;
  std::vector<GroupChange<LostBlocks>> lost;
  NamedChanges threads;
  NamedChanges assemblies;
  NamedChanges methods;

  bool is_single() const { return accounts.size() == 1; }
  bool knows_blocks() const;
  const CauseShare& share_of(MemoryCause wanted) const;

  /// `figure(account)` for each.
  template <typename Figure>
  Series series_of(Figure figure) const {
    Series series;
    for (const MemoryAccount& account : accounts) series.push_back(std::invoke(figure, account));
    return series;
  }

  template <typename Figure>
  int64_t change_in(Figure figure) const {
    return static_cast<int64_t>(std::invoke(figure, accounts.back()) -
                                (is_single() ? 0 : std::invoke(figure, accounts.front())));
  }
};

/// `live` and `pooled` are the changes of GrowthDiff's `live_bytes` and `pooled_bytes`.
MemoryGrowth explain_growth(std::vector<MemoryAccount> accounts, int64_t live, int64_t pooled);

}  // namespace heaproot
