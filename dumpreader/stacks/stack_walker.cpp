#include "dumpreader/stacks/stack_walker.h"

#include <algorithm>

#include "dumpreader/stacks/transitions.h"

namespace heaproot {
namespace {

FrameRegisters registers_of(const NativeThread& thread, const Target& target) {
  const auto at = [&](size_t index) { return index < thread.registers.size() ? thread.registers[index] : 0; };
  const bool is_arm64 = target.arch == Arch::Arm64;
  const size_t fp = is_arm64 ? 29 : target.os == Os::Windows ? 5 : 4;
  return {thread.instruction_pointer, thread.stack_pointer, at(fp), is_arm64 ? at(30) : 0, true};
}

/// Managed frames that call each other directly.
struct FrameRun {
  std::vector<WalkedFrame> frames;
  /// Whether it was followed to the native code that called it.
  bool whole = false;
  /// Where the first frame that saved the frame pointer has it.
  Address first_fp_slot = 0;
};

class StackWalker {
 public:
  StackWalker(CoreClrHeap& heap, CodeMap& code, const StackWords& thread, const ThreadActivity& activity)
      : heap_(heap), code_(code), thread_(thread), activity_(activity) {}

  Found<WalkedFrame> walk() {
    const Found<FrameRegisters> transitions = read_transitions(heap_, code_, *thread_.managed, activity_.first_frame);
    found_.whole = transitions.whole;
    const FrameRegisters top = registers_of(*thread_.native, heap_.target);
    if (code_.managed_at(top.ip) != nullptr) {
      append(follow(top));
    } else if (activity_.is_cooperative || code_.is_managed(top.ip)) {
      FrameRun run = from_helper(top);
      const auto is_inside = [&](const FrameRegisters& start) { return start.sp < run.frames.front().stack.start; };
      if (run.whole && std::ranges::none_of(transitions.items, is_inside)) {
        append(std::move(run));
      } else if (transitions.items.empty() || !is_in_runtime(transitions.items.front())) {
        found_.whole = false;
      }
    }
    for (const FrameRegisters& start : transitions.items) {
      if (found_.items.empty() || start.sp >= found_.items.back().stack.end) append(follow(start));
    }
    return std::move(found_);
  }

 private:
  /// Whether the innermost Frame is the one that leads to `start`, or one that the runtime made on its way from there.
  bool is_in_runtime(const FrameRegisters& start) const {
    constexpr Bytes kLargestCaller = 4 * kKiB;
    return activity_.first_frame < start.sp + kLargestCaller;
  }

  void append(FrameRun run) {
    if (!run.whole) found_.whole = false;
    found_.items.insert(found_.items.end(), run.frames.begin(), run.frames.end());
  }

  FrameRun follow(FrameRegisters registers) {
    FrameRun run;
    while (found_.items.size() + run.frames.size() < kDeepestStack) {
      const ManagedCode* code = code_.managed_at(registers.position());
      if (code == nullptr) {
        run.whole = !run.frames.empty() && code_.is_native(registers.ip);
        break;
      }
      const std::optional<Unwound> unwound = code_.unwind(*code, registers);
      const bool has_caller = unwound && thread_.managed->stack.contains(unwound->caller.sp);
      run.frames.push_back(
          {code, registers.position(), {registers.sp, has_caller ? unwound->caller.sp : registers.sp + 8}});
      if (!has_caller) break;
      if (run.first_fp_slot == 0) run.first_fp_slot = unwound->fp_slot;
      registers = unwound->caller;
      if (activity_.is_hijacked && unwound->return_slot != 0 && !code_.is_managed(registers.ip))
        registers.ip =
            hijacked_return_address(heap_.memory, *thread_.managed, unwound->return_slot).value_or(registers.ip);
    }
    return run;
  }

  /// For a thread in a quick helper or a stub, which leaves no Frame.
  FrameRun from_helper(const FrameRegisters& top) {
    if (heap_.target.os == Os::Linux) {
      // One without a frame of its own has left the frame pointer alone, which tells its return address from a stale
      // one. It may have pushed registers, and on arm64 the return address is in one.
      constexpr Bytes kMostPushed = 128;
      const bool is_arm64 = heap_.target.arch == Arch::Arm64;
      for (Address slot = top.sp; slot < top.sp + (is_arm64 ? 8 : kMostPushed); slot += 8) {
        const Address ip = is_arm64 ? top.lr : heap_.memory.pointer(slot).value_or(0);
        FrameRun run = follow({ip, is_arm64 ? slot : slot + 8, top.fp});
        if (run.whole && run.first_fp_slot == top.fp && heap_.memory.pointer(top.fp, 8) != ip) return run;
      }
    }
    const std::optional<FrameRegisters> caller = leave_helpers(code_, top);
    return caller ? follow(*caller) : FrameRun();
  }

  CoreClrHeap& heap_;
  CodeMap& code_;
  const StackWords& thread_;
  const ThreadActivity& activity_;
  Found<WalkedFrame> found_;
};

}  // namespace

Found<WalkedFrame> walk_stack(CoreClrHeap& heap, CodeMap& code, const StackWords& thread,
                              const ThreadActivity& activity) {
  return StackWalker(heap, code, thread, activity).walk();
}

}  // namespace heaproot
