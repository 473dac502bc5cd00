#include "heapgraph/diff/memory_growth.h"

#include <map>

namespace heaproot {
namespace {

constexpr auto kCauseNames =
    std::to_array<std::string_view>({"managed", "native_held", "awaiting_finalizers", "native_lost", "malloc_retention",
                                     "gc_reserve", "pools", "loaded_code", "threads", "unknown", "none"});
constexpr std::array<std::string_view, kMemoryPartCount> kPartNames = {
    "gc_live",     "gc_garbage",  "gc_free", "gc_bookkeeping", "malloc_used",
    "malloc_free", "loaded_code", "stacks",  "images",         "other"};

/// The least growth that is a cause: of what only a leak makes grow, and of what swings by itself.
constexpr int64_t kNotableLeak = 1'000'000;
constexpr int64_t kNotableSwing = 4'000'000;
/// In one account, a sound process has some of everything, and tens of megabytes of code.
constexpr int64_t kNotableSize = 10'000'000;
constexpr int64_t kNotableCodeSize = 50'000'000;

/// The GC's reserve and the JIT's output grow with any work. They are the cause only if they are this many times a
/// leak.
constexpr int64_t kSideEffectFactor = 5;

/// The runtime takes about this much from malloc for a thread, and up to this multiple of the code that it makes.
constexpr int64_t kMallocPerThread = 16'000;
constexpr int64_t kMallocPerCode = 8;

auto key_of(const NamedCount& group) { return group.name; }
auto key_of(const LostBlocks& group) { return std::tuple(group.is_kept, group.block_size, group.library); }

template <typename Group>
std::vector<GroupChange<Group>> changes_of(const MemoryGrowth& growth, std::vector<Group> MemoryAccount::* list,
                                           BeforeAfter GroupChange<Group>::* measure) {
  std::map<decltype(key_of(Group())), GroupChange<Group>> by_key;
  for (size_t end = growth.is_single() ? 1 : 0; end < 2; ++end) {
    for (const Group& group : (end == 0 ? growth.accounts.front() : growth.accounts.back()).*list) {
      GroupChange<Group>& change = by_key[key_of(group)];
      change.group = group;
      change.count[end] += group.count;
      change.bytes[end] += group.bytes;
    }
  }
  std::vector<GroupChange<Group>> changes;
  for (auto& [key, change] : by_key) changes.push_back(std::move(change));
  std::ranges::stable_sort(changes, std::greater(), [&](const auto& change) { return change_of(change.*measure); });
  return changes;
}

class CauseFinder {
 public:
  explicit CauseFinder(MemoryGrowth& growth) : growth_(growth) {}

  void run(int64_t live, int64_t pooled) {
    using enum MemoryPart;
    add(MemoryCause::Managed, live - pooled);
    add(MemoryCause::Pools, pooled);
    add(MemoryCause::GcReserve, part(GcGarbage) + part(GcFree) + part(GcBookkeeping));
    add(MemoryCause::Threads, part(Stacks));
    add(MemoryCause::LoadedCode, part(LoadedCode));
    add(MemoryCause::Unknown, part(Other));
    // Otherwise images only become resident as they are used, or read by a dump.
    if (!growth_.is_single() && growth_.change_in(&MemoryAccount::assemblies) >= kManyMore)
      add(MemoryCause::LoadedCode, part(Images));
    growth_.unwritten = live - part(GcLive);
    if (growth_.knows_blocks()) {
      add_blocks();
    } else {
      add(MemoryCause::Unknown, part(MallocUsed) + part(MallocFree));
    }

    for (size_t index = 0; index < bytes_.size(); ++index) {
      const auto cause = static_cast<MemoryCause>(index);
      growth_.shares.push_back({cause, bytes_[index], bytes_[index] >= least_notable(cause)});
    }
    std::ranges::stable_sort(growth_.shares, std::greater(), &CauseShare::bytes);
    growth_.cause = main_cause();
  }

 private:
  void add(MemoryCause cause, int64_t bytes) { bytes_[static_cast<size_t>(cause)] += bytes; }

  int64_t part(MemoryPart which) const {
    return growth_.change_in([&](const MemoryAccount& account) { return account[which]; });
  }

  template <typename Figure>
  int64_t of_malloc(Figure figure) const {
    return growth_.change_in([&](const MemoryAccount& account) { return std::invoke(figure, account.malloc); });
  }

  bool are_many(const NamedChanges& groups, int64_t factor = 1) const {
    return !groups.empty() &&
           change_of(groups.front().count) >= factor * (growth_.is_single() ? kManyInOneAccount : kManyMore);
  }

  void add_blocks() {
    add(MemoryCause::NativeHeld, of_malloc(&MallocAccount::held));
    add(MemoryCause::AwaitingFinalizers, of_malloc(&MallocAccount::awaiting_finalizers));
    add(MemoryCause::NativeLost, of_malloc(&MallocAccount::lost));
    add(MemoryCause::MallocRetention, part(MemoryPart::MallocFree));
    add(MemoryCause::Unknown, of_malloc(&MallocAccount::unreadable));
    growth_.unwritten +=
        of_malloc(&MallocAccount::used) + of_malloc(&MallocAccount::unreadable) - part(MemoryPart::MallocUsed);

    // The runtime's own blocks go with what it made them for, as far as that can explain them.
    int64_t left = of_malloc(&MallocAccount::of_runtime);
    const auto give = [&](MemoryCause cause, int64_t most) {
      const int64_t given = std::clamp<int64_t>(most, 0, std::max<int64_t>(left, 0));
      add(cause, given);
      left -= given;
    };
    const int64_t threads =
        growth_.change_in([](const MemoryAccount& account) { return total_count(account.threads); });
    give(MemoryCause::Threads, std::min(threads, left / kMallocPerThread + 1) * kMallocPerThread);
    give(MemoryCause::LoadedCode,
         piles_up(MemoryCause::LoadedCode) ? left : part(MemoryPart::LoadedCode) * kMallocPerCode);
    add(MemoryCause::Unknown, left);
  }

  /// Whether only a leak makes it grow.
  bool piles_up(MemoryCause cause) const {
    if (cause == MemoryCause::LoadedCode)
      return are_many(growth_.assemblies) || are_many(growth_.methods, kMethodsPerAssembly);
    return cause == MemoryCause::Threads ? are_many(growth_.threads) : cause <= MemoryCause::NativeLost;
  }

  int64_t least_notable(MemoryCause cause) const {
    if (!growth_.is_single()) return piles_up(cause) ? kNotableLeak : kNotableSwing;
    return cause == MemoryCause::LoadedCode && !piles_up(cause) ? kNotableCodeSize : kNotableSize;
  }

  MemoryCause main_cause() const {
    const auto largest = std::ranges::find_if(growth_.shares, &CauseShare::is_notable);
    if (largest == growth_.shares.end()) return MemoryCause::None;
    const auto leak = std::ranges::find_if(
        growth_.shares, [&](const CauseShare& share) { return share.is_notable && piles_up(share.cause); });
    const bool is_side_effect = largest->cause == MemoryCause::GcReserve || largest->cause == MemoryCause::LoadedCode;
    const bool yields =
        is_side_effect && leak != growth_.shares.end() && leak->bytes * kSideEffectFactor >= largest->bytes;
    return (yields ? leak : largest)->cause;
  }

  MemoryGrowth& growth_;
  std::array<int64_t, static_cast<size_t>(MemoryCause::None)> bytes_{};
};

}  // namespace

std::string_view cause_name(MemoryCause cause) { return kCauseNames[static_cast<size_t>(cause)]; }

std::string_view part_name(MemoryPart part) { return kPartNames[static_cast<size_t>(part)]; }

bool MemoryGrowth::knows_blocks() const {
  return std::ranges::all_of(accounts, [](const MemoryAccount& account) { return account.malloc.blocks_read; });
}

const CauseShare& MemoryGrowth::share_of(MemoryCause wanted) const {
  return *std::ranges::find(shares, wanted, &CauseShare::cause);
}

MemoryGrowth explain_growth(std::vector<MemoryAccount> accounts, int64_t live, int64_t pooled) {
  using Named = GroupChange<NamedCount>;
  MemoryGrowth growth{std::move(accounts)};
  if (growth.knows_blocks()) {
    growth.awaiting_finalizers = changes_of(growth, &MemoryAccount::awaiting_finalizers, &Named::bytes);
    growth.lost = changes_of(growth, &MemoryAccount::lost, &GroupChange<LostBlocks>::bytes);
  }
  growth.threads = changes_of(growth, &MemoryAccount::threads, &Named::count);
  growth.assemblies = changes_of(growth, &MemoryAccount::generated_assemblies, &Named::count);
  growth.methods = changes_of(growth, &MemoryAccount::generated_methods, &Named::count);
  CauseFinder(growth).run(live, pooled);
  return growth;
}

}  // namespace heaproot
