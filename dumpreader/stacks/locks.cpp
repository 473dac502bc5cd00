#include "dumpreader/stacks/locks.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "base/text.h"
#include "dumpreader/clr/sync_blocks.h"

namespace heaproot {
namespace {

constexpr std::string_view kLockType = "System.Threading.Lock";
constexpr std::string_view kReaderWriterType = "System.Threading.ReaderWriterLockSlim";
constexpr int kMostLocksOfReader = 4096;

/// A field of a lock that has the event on which some of its waiters block.
struct WaitEvent {
  LockKind kind;
  std::string_view field;
  bool waits_for_readers;
};
constexpr std::array kWaitEvents = {WaitEvent{LockKind::Lock, "_waitEvent", false},
                                    WaitEvent{LockKind::Lock, "_waitEventOrCondition", false},
                                    WaitEvent{LockKind::ReaderWriter, "_writeEvent", true},
                                    WaitEvent{LockKind::ReaderWriter, "_waitUpgradeEvent", true},
                                    WaitEvent{LockKind::ReaderWriter, "_readEvent", false},
                                    WaitEvent{LockKind::ReaderWriter, "_upgradeEvent", false}};

class LockReader {
 public:
  LockReader(CoreClrHeap& heap, const std::vector<WalkedThread>& threads)
      : heap_(heap), memory_(heap.memory), threads_(threads), sync_blocks_(heap.memory, heap.runtime) {
    for (const WalkedThread& thread : threads) {
      by_record_[thread.stack.managed->address] = by_managed_id_[thread.activity.managed_id] =
          by_os_id_[thread.stack.managed->os_id] = thread.stack.native->id;
    }
  }

  std::vector<LockState> read() {
    // A monitor that is waited for comes first, since only that was read while a live process stood still.
    for (const WalkedThread& thread : threads_) add_monitor_waiter(thread);
    for (const WalkedThread& thread : threads_) {
      for (const StackWord& word : thread.stack.words) add_if_monitor_has_lock(word.value);
    }
    for (const WalkedThread& thread : threads_) {
      for (const StackWord& word : thread.stack.words) add_if_held(thread, word.value);
      if (thread.managed_wait) add_managed_waiter(thread, *thread.managed_wait);
    }
    add_readers();
    std::vector<LockState> locks;
    for (auto& [key, lock] : locks_) {
      if (lock.owner != 0 || lock.is_abandoned || !lock.readers.empty() || !lock.waiters.empty())
        locks.push_back(std::move(lock));
    }
    std::ranges::stable_sort(locks, std::greater(), [](const LockState& lock) { return lock.waiters.size(); });
    return locks;
  }

 private:
  using ThreadIds = std::unordered_map<uint64_t, uint32_t>;

  /// The MethodTable, if an object starts there.
  MaybeAddress type_at(Address object) {
    const Address type = object % 8 == 0 ? memory_.pointer(object).value_or(0) : 0;
    if (type == 0 || heap_.gc.segment_at(type) != nullptr) return std::nullopt;
    const auto [entry, fresh] = is_type_.try_emplace(type);
    if (fresh) entry->second = heap_.method_tables.read(type).has_value();
    return entry->second ? MaybeAddress(type) : std::nullopt;
  }

  template <typename T>
  T field(Address object, std::string_view name) {
    const MaybeAddress type = type_at(object);
    const InstanceField* found = type ? heap_.fields().find(*type, name) : nullptr;
    return found != nullptr ? memory_.value<T>(object, int64_t{8} + found->offset).value_or(0) : 0;
  }

  LockState& lock_of(LockKind kind, Address object, uint64_t key) {
    const auto [entry, fresh] = locks_.try_emplace({kind, key}, LockState{kind, object});
    if (const MaybeAddress type = fresh ? type_at(object) : std::nullopt)
      entry->second.type = printable(heap_.types().source_name_of(*type));
    return entry->second;
  }

  static void set_owner(LockState& lock, const ThreadIds& ids, uint64_t holder) {
    // A lock is taken a moment before its holder is written.
    if (holder == 0) return;
    const auto found = ids.find(holder);
    lock.is_abandoned = found == ids.end();
    lock.owner = lock.is_abandoned ? 0 : found->second;
  }

  void set_owner(LockState& lock, const MonitorState& monitor) const {
    const bool has_id = heap_.layout().major >= 10;
    if (monitor.is_held)
      set_owner(lock, has_id ? by_managed_id_ : by_record_, has_id ? monitor.holder & UINT32_MAX : monitor.holder);
  }

  void add_monitor_waiter(const WalkedThread& thread) {
    if (!thread.activity.awaited) return;
    const MonitorState& monitor = *thread.activity.awaited;
    const auto word = std::ranges::find_if(thread.stack.words, [&](const StackWord& one) {
      return sync_blocks_.index_of(one.value) == monitor.sync_index && type_at(one.value);
    });
    const Address object = word != thread.stack.words.end() ? word->value : 0;
    LockState& lock = lock_of(LockKind::Monitor, object, object != 0 ? object : monitor.sync_index);
    set_owner(lock, monitor);
    if (lock.owner != thread.stack.native->id)
      lock.waiters.push_back({thread.stack.native->id, thread.activity.wait_has_timeout});
  }

  void add_if_held(const WalkedThread& thread, Address object) {
    const MaybeAddress type = type_at(object);
    if (!type) return;
    add_if_monitor_is_held(thread, object);
    const std::optional<LockKind> kind = kind_of(*type);
    if (!kind || locks_.contains({*kind, object}) || monitors_.contains(object)) return;
    LockState& lock = lock_of(*kind, object, object);
    if (*kind == LockKind::Lock) return set_owner_of_lock(lock, object);
    // Each is -1 without such an owner.
    const int32_t owner =
        std::max(field<int32_t>(object, "_writeLockOwnerId"), field<int32_t>(object, "_upgradeLockOwnerId"));
    set_owner(lock, by_managed_id_, std::max(owner, 0));
  }

  void set_owner_of_lock(LockState& lock, Address object) {
    set_owner(lock, heap_.layout().major >= 11 ? by_managed_id_ : by_os_id_,
              field<uint32_t>(object, "_owningThreadId"));
  }

  void add_if_monitor_has_lock(Address object) {
    const Address lock_object = sync_blocks_.lock_object_of(object);
    if (lock_object == 0) return;
    LockState& lock = lock_of(LockKind::Monitor, object, object);
    set_owner_of_lock(lock, lock_object);
    monitors_[lock_object] = &lock;
  }

  void add_if_monitor_is_held(const WalkedThread& thread, Address object) {
    if (locks_.contains({LockKind::Monitor, object})) return;
    const uint32_t header = sync_blocks_.header_of(object);
    // A thin lock is its holder's id in the header. From .NET 11 on, a sync block may have taken it over.
    const uint32_t id_mask = heap_.layout().major >= 8 ? 0xFFFF : 0x3FF;
    const std::optional<DescribedCode>& described = heap_.runtime.code->described;
    LockState held;
    if ((header & kIsHashOrSyncIndex) == 0) {
      set_owner(held, by_managed_id_, header & id_mask);
    } else if (described) {
      set_owner(held, by_managed_id_,
                memory_.u32(sync_blocks_.block_of(object), described->thin_lock).value_or(0) & id_mask);
    } else if (const auto monitor = read_monitor(memory_, sync_blocks_.block_of(object))) {
      set_owner(held, *monitor);
    }
    if (held.owner == thread.stack.native->id) lock_of(LockKind::Monitor, object, object).owner = held.owner;
  }

  /// The lock that such an object is, or stands in for. Null if there is none.
  LockState* known_lock(LockKind kind, Address object) {
    if (const auto monitor = monitors_.find(object); kind == LockKind::Lock && monitor != monitors_.end())
      return monitor->second;
    const auto lock = locks_.find({kind, object});
    return lock != locks_.end() ? &lock->second : nullptr;
  }

  std::optional<LockKind> kind_of(Address type) {
    const auto [entry, fresh] = kinds_.try_emplace(type);
    if (!fresh) return entry->second;
    const std::optional<MethodTable> table = heap_.method_tables.read(type);
    if (!table || table->is_array() || heap_.method_tables.defining_module(*table) != heap_.runtime.core_library)
      return std::nullopt;
    const std::optional<Metadata>& metadata = heap_.assemblies.of(heap_.runtime.core_library).metadata;
    const auto name = metadata ? definition_name(*metadata, Metadata::kTypeDef, table->type_def_row) : std::nullopt;
    if (name == kLockType) entry->second = LockKind::Lock;
    if (name == kReaderWriterType) entry->second = LockKind::ReaderWriter;
    return entry->second;
  }

  /// The frames of the wait may also hold locks that the thread has, but only the awaited one's event.
  void add_managed_waiter(const WalkedThread& thread, AddressRange wait) {
    std::unordered_set<Address> referred;
    for (const StackWord& word : thread.stack.words) {
      if (word.slot == 0 || wait.contains(word.slot)) referred.insert(word.value);
    }
    std::vector<std::pair<LockState*, bool>> candidates;
    for (const Address object : referred) {
      for (const WaitEvent& event : kWaitEvents) {
        LockState* lock = known_lock(event.kind, object);
        Address waited_on = lock != nullptr ? field<Address>(object, event.field) : 0;
        // In .NET 11, the condition for Monitor.Wait takes the event's place, and keeps it.
        if (const auto kept = field<Address>(waited_on, "_waitEvent")) waited_on = kept;
        const auto handle = field<Address>(waited_on, "_waitHandle");
        // A wait raises the count of the handle's users, so one that is merely left on the stack has none.
        constexpr int32_t kOneUser = 4;
        if (referred.contains(handle) && field<int32_t>(handle, "_state") >= 2 * kOneUser)
          candidates.emplace_back(lock, event.waits_for_readers);
      }
    }
    const uint32_t id = thread.stack.native->id;
    std::erase_if(candidates, [&](const auto& one) { return one.first->owner == id && !one.second; });
    if (candidates.size() == 1) candidates.front().first->waiters.push_back({id, false, candidates.front().second});
  }

  /// A ReaderWriterLockSlim only counts its readers. Each thread has a list of the locks that it reads.
  void add_readers() {
    std::unordered_map<int64_t, LockState*> by_id;
    for (auto& [key, lock] : locks_) {
      if (lock.kind == LockKind::ReaderWriter) by_id[field<int64_t>(lock.address, "_lockID")] = &lock;
    }
    if (by_id.empty()) return;
    const Statics statics = heap_.read_statics();
    for (const StaticSlot& slot : statics.slots) {
      if (!by_record_.contains(slot.thread) || kind_of(slot.declared_by) != LockKind::ReaderWriter) continue;
      Address entry = slot.value;
      for (int count = 0; entry != 0 && count < kMostLocksOfReader; ++count, entry = field<Address>(entry, "next")) {
        const auto lock = by_id.find(field<int64_t>(entry, "lockID"));
        if (lock != by_id.end() && field<int32_t>(entry, "readercount") > 0)
          lock->second->readers.push_back(by_record_[slot.thread]);
      }
    }
  }

  CoreClrHeap& heap_;
  MemoryReader& memory_;
  const std::vector<WalkedThread>& threads_;
  SyncBlocks sync_blocks_;
  ThreadIds by_record_;
  ThreadIds by_managed_id_;
  /// The runtime's, which in a container differ from the dump's.
  ThreadIds by_os_id_;
  std::unordered_map<Address, bool> is_type_;
  std::unordered_map<Address, std::optional<LockKind>> kinds_;
  std::map<std::pair<LockKind, uint64_t>, LockState> locks_;
  /// By the Lock that the runtime has made for each.
  std::unordered_map<Address, LockState*> monitors_;
};

}  // namespace

std::vector<LockState> read_locks(CoreClrHeap& heap, const std::vector<WalkedThread>& threads) {
  return LockReader(heap, threads).read();
}

bool is_managed_lock_wait(const CodePlace& place) {
  return place.method == "System.Threading.Lock.TryEnterSlow" ||
         place.method == "System.Threading.ReaderWriterLockSlim.WaitOnEvent";
}

}  // namespace heaproot
