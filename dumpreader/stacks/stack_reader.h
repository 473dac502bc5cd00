// Reads the managed stacks of a process, and the traces of its exceptions. For one thread.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "dumpreader/stacks/locks.h"
#include "dumpreader/stacks/managed_code.h"

namespace heaproot {

class StackReader {
 public:
  explicit StackReader(ManagedHeap& heap);
  ~StackReader();

  const ThreadStates& states() const { return states_; }
  /// The index, among that thread's frames, of the one that has this slot of its stack. A register, or a slot in native
  /// code, counts for the frame that called out.
  std::optional<size_t> frame_at(uint32_t thread, Address slot) const;
  /// From the throw to the last frame that the exception has reached. `trace` is the array in its `_stackTrace`.
  std::vector<CodePlace> exception_trace(Address trace);
  /// The method that a delegate's pointer leads to.
  std::optional<CodePlace> method_at(Address entry);

 private:
  struct Code;

  WalkedThread add_thread(StackWords stack);
  std::optional<uint32_t> place_of(const ManagedCode& code, Address position);

  /// Null if the runtime's stacks cannot be read.
  std::unique_ptr<Code> code_;
  ThreadStates states_;
  std::unordered_map<Address, std::optional<uint32_t>> places_by_position_;
  std::map<CodePlace, uint32_t> place_indexes_;
  /// By thread: where each of its frames ends.
  std::unordered_map<uint32_t, std::vector<Address>> frame_ends_;
};

}  // namespace heaproot
