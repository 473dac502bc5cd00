// What each managed thread is doing: its call stack, and the locks that it holds or waits for. It has names, and no
// values.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/units.h"

namespace heaproot {

/// A statement of a method.
struct CodePlace {
  /// As the source would name it: "Shop.Cart.Add", "async Shop.Cart.SaveAsync", "lambda in Shop.Cart.Add".
  std::string method;
  /// As the metadata does: "Shop.Cart+<SaveAsync>d__4.MoveNext". Empty if that is missing, and `method` is then a
  /// token.
  std::string runtime_name;
  /// Empty for a dynamic method.
  std::string assembly;
  /// Empty and 0 without a PDB of that build.
  std::string file;
  uint32_t line = 0;

  auto operator<=>(const CodePlace&) const = default;
};

struct ThreadStack {
  /// The OS's.
  uint32_t id = 0;
  /// Indexes into `places`, from the innermost frame. Methods that were inlined have no frame.
  std::vector<uint32_t> frames;
  /// False if frames are known to be missing.
  bool whole = true;
};

enum class LockKind : uint8_t { Monitor, Lock, ReaderWriter };

struct LockWaiter {
  uint32_t thread = 0;
  /// Whether it is known to give up after a time.
  bool has_timeout = false;
  /// Whether it needs the lock's readers to leave, and not just its owner.
  bool waits_for_readers = false;
};

/// A lock that is held or waited for. Threads are named by their OS ids.
struct LockState {
  LockKind kind = LockKind::Monitor;
  /// Of the object. 0 if unknown.
  Address address = 0;
  std::string type;
  /// 0 if it has none, or if that thread has ended.
  uint32_t owner = 0;
  /// Whether it is held by a thread that has ended.
  bool is_abandoned = false;
  std::vector<uint32_t> readers;
  std::vector<LockWaiter> waiters;
};

struct ThreadStates {
  /// Empty if the stacks were read. Otherwise a clause that says why not.
  std::string why_unread = "this input has no stacks";
  std::vector<CodePlace> places;
  /// Those that the runtime knows, by id. One that runs no managed code has no frames.
  std::vector<ThreadStack> threads;
  /// Those with most waiters first.
  std::vector<LockState> locks;

  bool were_read() const { return why_unread.empty(); }
  /// Null if there is none. O(log n).
  const ThreadStack* thread(uint32_t id) const {
    const auto found = std::ranges::lower_bound(threads, id, {}, &ThreadStack::id);
    return found != threads.end() && found->id == id ? &*found : nullptr;
  }
};

}  // namespace heaproot
