#include "analysis/native/memory_notes.h"

#include <fmt/core.h>

#include "base/text.h"
#include "heapgraph/framework/native_wrappers.h"

namespace heaproot {
namespace {

constexpr size_t kGroupsInNote = 4;
/// A group with under a twentieth of the largest one's growth is not worth a line.
constexpr int64_t kMinorGroupOneIn = 20;
/// One arena for each of a few threads costs little.
constexpr uint32_t kManyArenas = 4;

constexpr int64_t kManyMoreMethods = kMethodsPerAssembly * kManyMore;

class NoteWriter {
 public:
  NoteWriter(const MemoryGrowth& growth, MemoryCause cause)
      : growth_(growth), last_(growth.accounts.back()), note_{cause, growth.share_of(cause).bytes} {}

  MemoryNote write() {
    switch (note_.cause) {
      case MemoryCause::AwaitingFinalizers: write_awaiting(); break;
      case MemoryCause::NativeLost: write_lost(); break;
      case MemoryCause::MallocRetention: write_retention(); break;
      case MemoryCause::GcReserve: write_gc_reserve(); break;
      case MemoryCause::LoadedCode: write_code(); break;
      case MemoryCause::Threads: write_threads(); break;
      case MemoryCause::Unknown: write_unknown(); break;
      default: break;
    }
    return std::move(note_);
  }

 private:
  std::string size(int64_t bytes) const {
    return growth_.is_single() ? format_bytes(static_cast<Bytes>(bytes)) : format_bytes_change(bytes);
  }

  std::string count(BeforeAfter ends) const {
    return growth_.is_single() ? format_count(ends[1]) : format_count_change(change_of(ends));
  }

  int64_t part(MemoryPart which) const {
    return growth_.change_in([&](const MemoryAccount& account) { return account[which]; });
  }

  /// Those that grew by enough, by `measure`.
  template <typename Change>
  static std::span<const Change> largest_of(const std::vector<Change>& changes, BeforeAfter Change::* measure) {
    size_t shown = 0;
    while (shown < std::min(changes.size(), kGroupsInNote) && change_of(changes[shown].*measure) > 0 &&
           change_of(changes[shown].*measure) * kMinorGroupOneIn >= change_of(changes.front().*measure))
      ++shown;
    return std::span(changes).first(shown);
  }

  void add_group(const std::string& name, BeforeAfter ends, std::string line) {
    if (note_.evidence.empty()) std::tie(note_.largest, note_.count) = std::pair(name, change_of(ends));
    note_.evidence.push_back(std::move(line));
  }

  void write_awaiting() {
    for (const auto& [group, counts, bytes] :
         largest_of(growth_.awaiting_finalizers, &GroupChange<NamedCount>::bytes)) {
      const std::string_view wrapper = public_wrapper_of(group.name);
      add_group(group.name, counts,
                fmt::format("{} behind {} {}{}", size(change_of(bytes)), count(counts), group.name,
                            wrapper.empty() ? "" : fmt::format(", from {}", wrapper)));
    }
    note_.advice =
        "Dispose these objects, as with `using`. Otherwise their memory waits for a collection and then for their "
        "finalizers, and the GC, which does not see native memory, is in no hurry.";
  }

  void write_lost() {
    for (const auto& [group, counts, bytes] : largest_of(growth_.lost, &GroupChange<LostBlocks>::bytes)) {
      std::string what = fmt::format("blocks of {} bytes", format_count(group.block_size));
      if (!group.library.empty())
        what += (group.is_kept ? " that " + group.library + " keeps" : " that point into " + group.library);
      if (!group.symbol.empty()) what += fmt::format(" ({})", group.symbol);
      const bool has_more = bytes[1] > counts[1] * (group.block_size + group.block_size / 2 + 2 * sizeof(uint64_t));
      add_group(what, counts,
                fmt::format("{} in {} {}{}", size(change_of(bytes)), count(counts), what,
                            has_more ? ", with those that they lead to" : ""));
    }
    note_.advice =
        "No collection will free them. Find the code that allocates this size, such as AllocHGlobal, "
        "NativeMemory.Alloc "
        "or a call into that library, and free each block in `finally` or in a SafeHandle.";
  }

  void write_retention() {
    const MallocAccount& malloc = last_.malloc;
    note_.evidence.push_back(fmt::format("malloc has {} in use and keeps {} in {}; malloc_trim(0) would return {}",
                                         format_bytes(malloc.used), format_bytes(last_[MemoryPart::MallocFree]),
                                         format_count(malloc.arenas, "arena"), format_bytes(malloc.trimmable)));
    note_.advice = fmt::format(
        "It is no leak: malloc will use it again. To keep less, {}set MALLOC_TRIM_THRESHOLD_=131072, or call "
        "malloc_trim(0) after a burst of work.",
        malloc.arenas > kManyArenas ? "set MALLOC_ARENA_MAX=2, " : "");
  }

  void write_gc_reserve() {
    using enum MemoryPart;
    note_.evidence.push_back(fmt::format("garbage, {}; free space, {}; the GC's tables, {}", size(part(GcGarbage)),
                                         size(part(GcFree)), size(part(GcBookkeeping))));
    note_.evidence.push_back(fmt::format(
        "{}{}", last_.server_gc ? "server GC with " + format_count(last_.gc_heaps, "heap") : "workstation GC",
        last_.gc_hard_limit ? ", under a hard limit of " + format_bytes(*last_.gc_hard_limit) : ""));
    note_.advice = fmt::format(
        "It is no leak: the GC collects when it must, and keeps room for new objects. To keep less, set "
        "GCConserveMemory or {} GCHeapHardLimit{}.",
        last_.gc_hard_limit ? "a lower" : "a",
        last_.server_gc ? ", or use fewer heaps: GCDynamicAdaptationMode=1, or workstation GC" : "");
  }

  void write_code() {
    const auto assemblies = largest_of(growth_.assemblies, &GroupChange<NamedCount>::count);
    auto methods = largest_of(growth_.methods, &GroupChange<NamedCount>::count);
    // A maker that is known by name generates several dynamic methods each time, and so explains them.
    if (methods.size() > 1 && methods.front().group.name == kDynamicMethods) methods = methods.subspan(1);
    const bool methods_first =
        !methods.empty() && (assemblies.empty() || change_of(methods.front().count) >
                                                       kMethodsPerAssembly * change_of(assemblies.front().count));
    for (const bool of_methods : {methods_first, !methods_first}) {
      for (const auto& [group, counts, bytes] : of_methods ? methods : assemblies)
        add_group(group.name, counts,
                  fmt::format("{} {}{}", count(counts), of_methods ? "" : "assemblies: ", group.name));
    }

    const int64_t many = methods_first ? kManyMoreMethods : kManyMore;
    if (note_.count < (growth_.is_single() ? kManyInOneAccount : methods_first ? many : 2)) {
      note_ = {.cause = note_.cause,
               .bytes = note_.bytes,
               .advice =
                   "The runtime loads and compiles code as it is first used, and again once it is hot. That ends by "
                   "itself."};
      return;
    }
    if (note_.bytes > 0 && note_.count >= many && !growth_.is_single())
      note_.evidence.front() +=
          fmt::format(", at up to {} each", format_bytes(static_cast<Bytes>(note_.bytes / note_.count)));
    note_.advice = advice_for_maker(note_.largest);
  }

  void write_threads() {
    const auto groups = largest_of(growth_.threads, &GroupChange<NamedCount>::count);
    for (const auto& [group, counts, bytes] : groups)
      add_group(group.name, counts, fmt::format("{} threads: {}", count(counts), group.name));
    note_.advice =
        note_.largest == kPoolThreads
            ? "The pool adds threads while its workers block. Use await instead of .Result, .Wait() and Sleep."
        : note_.largest.empty() ? "There are no more threads: their stacks became deeper."
                                : "Let each thread end when its work is done, or queue the work with Task.Run.";
  }

  void write_unknown() {
    if (!growth_.knows_blocks()) {
      note_.evidence.push_back(fmt::format("{} is in the allocator ({}), whose blocks were not read",
                                           size(part(MemoryPart::MallocUsed) + part(MemoryPart::MallocFree)),
                                           last_.malloc.allocator));
    } else if (last_.malloc.unreadable > 0) {
      note_.evidence.push_back(format_bytes(last_.malloc.unreadable) + " is in arenas that could not be walked");
    }
    const int64_t mapped = part(MemoryPart::Other);
    if (mapped * kMinorGroupOneIn > note_.bytes)
      note_.evidence.push_back(size(mapped) + " is mapped files, or memory that was mapped without an allocator");
    if (note_.evidence.empty())
      note_.evidence.emplace_back("the runtime's own blocks, or blocks that static pointers lead to");
    note_.advice =
        "Look for wrappers of native memory that are not disposed, for AllocHGlobal, and for memory-mapped files.";
  }

  const MemoryGrowth& growth_;
  const MemoryAccount& last_;
  MemoryNote note_;
};

}  // namespace

std::string_view cause_text(MemoryCause cause) {
  switch (cause) {
    case MemoryCause::Managed: return "live objects";
    case MemoryCause::NativeHeld: return "native memory that live objects hold";
    case MemoryCause::AwaitingFinalizers: return "native memory that awaits finalizers";
    case MemoryCause::NativeLost: return "native memory that no object holds";
    case MemoryCause::MallocRetention: return "freed memory that malloc keeps";
    case MemoryCause::GcReserve: return "garbage and the GC's reserve";
    case MemoryCause::Pools: return "pooled buffers";
    case MemoryCause::LoadedCode: return "loaded code";
    case MemoryCause::Threads: return "threads";
    case MemoryCause::Unknown: return "native memory of unknown use";
    case MemoryCause::None: break;
  }
  return "nothing";
}

bool is_reserve(MemoryCause cause) {
  return cause == MemoryCause::MallocRetention || cause == MemoryCause::GcReserve || cause == MemoryCause::Pools;
}

MemoryNote note_on(const MemoryGrowth& growth, MemoryCause cause) { return NoteWriter(growth, cause).write(); }

std::vector<MemoryNote> memory_notes(const MemoryGrowth& growth) {
  std::vector<MemoryNote> notes;
  for (const CauseShare& share : growth.shares) {
    if (!share.is_notable) continue;
    if (MemoryNote note = note_on(growth, share.cause); !note.advice.empty()) notes.push_back(std::move(note));
  }
  return notes;
}

}  // namespace heaproot
