// The limits on what a process has beside its managed heap: native memory in use, threads and assemblies.
#include <algorithm>

#include "analysis/gate/rules.h"
#include "analysis/gate/sustained.h"

namespace heaproot {
namespace {

/// What awaits finalizers rises until the next collection, and the runtime's own blocks swing by megabytes. They and
/// the sum of all get this many times the room.
constexpr Bytes kSwingFactor = 32;
/// The limit for two heaps already allows for a one-off.
constexpr Bytes kSwingFactorOnce = 8;
/// Fewer threads or assemblies than this are a leak only if each of many rounds adds some.
constexpr uint64_t kOneOffCount = 20;
constexpr size_t kFewestRisingRounds = 3;

constexpr std::string_view kAllNative = "Native memory in use";

Series native_in_use(const MemoryGrowth& memory, const SortedRoots& roots) {
  // Where one input has no blocks, all are measured by what their allocators have.
  Series in_use = memory.series_of([&](const MemoryAccount& account) {
    return memory.knows_blocks() ? account.malloc.used
                                 : account[MemoryPart::MallocUsed] + account[MemoryPart::MallocFree];
  });
  for (const std::vector<const GrowthRoot*>& allowed : roots.allowed) {
    for (const GrowthRoot* root : allowed) {
      for (size_t heap = 0; heap < root->native.size(); ++heap)
        in_use[heap] -= std::min(in_use[heap], root->native[heap]);
    }
  }
  return in_use;
}

/// While the JIT is at work, it keeps up to 16 MB of scratch memory from malloc, and records of what it has compiled.
Series without_jit_scratch(Series in_use, const MemoryGrowth& memory) {
  constexpr Bytes kMostJitScratch = 20'000'000;
  constexpr int64_t kLeastCompiled = 250'000;
  const int64_t compiled =
      memory.change_in([](const MemoryAccount& account) { return account[MemoryPart::LoadedCode]; });
  if (!memory.knows_blocks() || compiled < kLeastCompiled) return in_use;
  const Series of_runtime = memory.series_of([](const MemoryAccount& account) { return account.malloc.of_runtime(); });
  for (size_t heap = 0; heap < in_use.size(); ++heap) {
    const Bytes gained = of_runtime[heap] - std::min(of_runtime[heap], of_runtime.front());
    in_use[heap] -= std::min({gained, kMostJitScratch, in_use[heap]});
  }
  return in_use;
}

const GrowthRoot* largest_native_holder(const std::vector<const GrowthRoot*>& roots) {
  const auto largest = std::ranges::max_element(roots, {}, &GrowthRoot::native_change);
  return largest != roots.end() && (*largest)->native_change() > 0 ? *largest : nullptr;
}

/// Names the root or the cause that has most of the growth of native memory.
Violation blamed_for_native(const MemoryGrowth& memory, const SortedRoots& roots) {
  using enum MemoryCause;
  Violation found{.subject = std::string(kAllNative),
                  .doubt = memory.knows_blocks() ? Doubt::None : Doubt::BlocksNotRead};
  const MemoryCause cause = std::ranges::max({Unknown, NativeLost, AwaitingFinalizers, LoadedCode}, {},
                                             [&](MemoryCause one) { return memory.share_of(one).bytes; });
  const GrowthRoot* root = largest_native_holder(roots.counted);
  if (root != nullptr && root->native_change() >= memory.share_of(cause).bytes) {
    found.root = root;
    found.path = root->path;
  } else {
    found.note = note_on(memory, memory.knows_blocks() ? cause : Unknown);
  }
  return found;
}

void add_total(Check& check, const Limit& limit, const Series& series, Violation found) {
  const auto rounds = static_cast<int64_t>(limit.quantity == Limit::Quantity::Growth ? 1 : series.size() - 1);
  // Rounded up, so that a limit of none for a round is not passed by one thread in two.
  const int64_t growth = change_of(series);
  check.measured = found.measured = (growth + (limit.is_count() && growth > 0 ? rounds - 1 : 0)) / rounds;
  found.budget = check.budget;
  found.unit = check.unit;
  add_if_over(check, std::move(found));
}

/// Memory without objects of its own counts as many objects, so that it is never taken for entries that vary in size.
GrowthRoot as_root(const Series& bytes) { return {.bytes = bytes, .objects = bytes}; }

bool has_native_bound(const GrowthRoot* root) { return root->shape->is_bounded() || root->fills_native_cache; }

void add_sustained_native(Check& check, Bytes most, const MemoryGrowth& memory, const SortedRoots& roots) {
  if (memory.accounts.size() == 2) {
    check.budget = sustained_growth_of({.bytes = {0, 0}}, most).threshold;
    check.unit = BudgetUnit::Size;
  }
  for (const GrowthRoot* root : roots.counted) {
    if (root->native_change() <= 0 || has_native_bound(root)) continue;
    const GrowthRoot native{.tier = root->tier,
                            .bytes = root->native,
                            .objects = root->is_mostly_native() ? root->native : root->objects,
                            .entries = root->entries};
    add_course(check, native, most, {.subject = root->name, .path = root->path, .root = root});
  }
  const auto add_cause = [&](MemoryCause cause, Bytes MallocAccount::* figure, std::string subject, Bytes limit) {
    const Series bytes = memory.series_of([&](const MemoryAccount& account) { return account.malloc.*figure; });
    add_course(check, as_root(bytes), limit, {.subject = std::move(subject), .note = note_on(memory, cause)});
  };
  if (memory.knows_blocks())
    add_cause(MemoryCause::NativeLost, &MallocAccount::lost, "Native memory that no object holds", most);

  const int64_t within_limit = check.measured;
  const Bytes wide =
      std::min(most, UINT64_MAX / kSwingFactor) * (memory.accounts.size() == 2 ? kSwingFactorOnce : kSwingFactor);
  if (memory.knows_blocks())
    add_cause(MemoryCause::AwaitingFinalizers, &MallocAccount::awaiting_finalizers,
              "Native memory that awaits finalizers", wide);
  if (check.violations.empty()) {
    SortedRoots exempt = roots;
    std::ranges::copy_if(roots.counted, std::back_inserter(exempt.allowed.emplace_back()), has_native_bound);
    add_course(check, as_root(without_jit_scratch(native_in_use(memory, exempt), memory)), wide,
               blamed_for_native(memory, roots));
  }
  check.measured = within_limit;
  // The row shows the figures that decided it.
  const auto worst = std::ranges::max_element(check.violations, {}, &Violation::measured);
  if (worst != check.violations.end())
    std::tie(check.measured, check.budget) = std::pair(worst->measured, worst->budget);
}

/// A count has no noise to allow for, so it goes on growing if each of the later rounds adds to it.
void add_sustained_count(Check& check, uint64_t most, const Series& counts, Violation found) {
  const size_t rounds = counts.size() - 1;
  const auto one_off = static_cast<int64_t>(std::clamp<uint64_t>(most, 1, UINT32_MAX) * kOneOffCount);
  const size_t late = std::min(rounds, std::max(kFewestRisingRounds, (rounds + 1) / 2));
  Series tail(counts.end() - static_cast<ptrdiff_t>(late) - 1, counts.end());
  if (rounds == 1) {
    std::tie(check.budget, check.unit) = std::pair(static_cast<uint64_t>(one_off) - 1, BudgetUnit::Count);
    found.measured = change_of(counts);
  } else if (rose_in_each_round(tail)) {
    found.measured = change_of(tail) / static_cast<int64_t>(late);
    found.is_small_so_far = change_of(counts) < one_off;
    if (found.is_small_so_far && late < kFewestRisingRounds) found.doubt = Doubt::LateJump;
  } else if (std::ranges::is_sorted(tail) && change_of(tail) >= one_off) {
    found.measured = change_of(tail) / static_cast<int64_t>(late);
    found.doubt = Doubt::LateJump;
  }
  check.measured = found.measured;
  found.budget = check.budget;
  found.unit = check.unit;
  add_if_over(check, std::move(found));
}

Series counts_of(const MemoryGrowth& memory, const Limit& limit) {
  const bool counts_all = limit.quantity != Limit::Quantity::SustainedGrowth;
  return memory.series_of([&](const MemoryAccount& account) {
    if (limit.resource == Limit::Resource::Assemblies)
      return counts_all ? account.assemblies : total_count(account.generated_assemblies);
    const auto pool = std::ranges::find(account.threads, kPoolThreads, &NamedCount::name);
    return total_count(account.threads) - (counts_all || pool == account.threads.end() ? 0 : pool->count);
  });
}

}  // namespace

Check check_process(const Limit& limit, const HeapSeries& series, const SortedRoots& roots) {
  Check check = start_check(limit);
  const bool is_native = limit.resource == Limit::Resource::Native;
  const bool is_of_threads = limit.resource == Limit::Resource::Threads;
  const std::string subject(is_native       ? kAllNative
                            : is_of_threads ? "The number of threads"
                                            : "The number of assemblies");
  const auto is_damaged = [](const MemoryAccount& account) { return account.malloc.damaged_arenas > 0; };
  if (!series.memory || (is_native && std::ranges::any_of(series.memory->accounts, is_damaged))) {
    check.violations.push_back(
        {.subject = subject, .budget = check.budget, .unit = check.unit, .doubt = Doubt::NotMeasured});
    return check;
  }

  const MemoryGrowth& memory = *series.memory;
  const bool sustained = limit.quantity == Limit::Quantity::SustainedGrowth;
  if (is_native && sustained) {
    add_sustained_native(check, limit.most, memory, roots);
  } else if (is_native) {
    add_total(check, limit, native_in_use(memory, roots), blamed_for_native(memory, roots));
  } else {
    Violation found{.subject = subject,
                    .note = note_on(memory, is_of_threads ? MemoryCause::Threads : MemoryCause::LoadedCode)};
    if (sustained) {
      add_sustained_count(check, limit.most, counts_of(memory, limit), std::move(found));
    } else {
      add_total(check, limit, counts_of(memory, limit), std::move(found));
    }
  }
  return check;
}

Check check_native_of_roots(const Limit& limit, const std::vector<const GrowthRoot*>& roots, size_t rounds) {
  Check check = start_check(limit);
  Series sum(rounds + 1);
  for (const GrowthRoot* root : roots) std::ranges::transform(root->native, sum, sum.begin(), std::plus());
  const GrowthRoot* largest = largest_native_holder(roots);
  add_total(check, limit, sum,
            {.subject = limit.subject, .path = largest != nullptr ? largest->path : RetentionPath(), .root = largest});
  return check;
}

}  // namespace heaproot
