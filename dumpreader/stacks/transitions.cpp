#include "dumpreader/stacks/transitions.h"

namespace heaproot {
namespace {

constexpr size_t kMostTransitions = 100'000;
constexpr int kDeepestHelpers = 16;
constexpr Address kEndOfFrames = UINT64_MAX;

/// Where a platform keeps registers in the runtime's records.
struct SavedRegisters {
  /// In a CONTEXT.
  int context_ip;
  int context_sp;
  int context_fp;
  /// In a HelperMethodFrame: those of the helper itself.
  int helper_ip;
  int helper_sp;
  int helper_fp;
};
constexpr SavedRegisters kLinuxX64{0xF8, 0x98, 0xA0, 216, 224, 104};
constexpr SavedRegisters kWindowsX64{0xF8, 0x98, 0xA0, 200, 208, 88};
constexpr SavedRegisters kLinuxArm64{0x108, 0x100, 0xF0, 256, 248, 128};
constexpr int kContextLr = 0xF8;

class TransitionReader {
 public:
  TransitionReader(CoreClrHeap& heap, CodeMap& code, const ManagedThread& thread)
      : memory_(heap.memory),
        code_(code),
        thread_(thread),
        frames_(*heap.runtime.code),
        is_arm64_(heap.target.arch == Arch::Arm64),
        at_(is_arm64_                       ? kLinuxArm64
            : heap.target.os == Os::Windows ? kWindowsX64
                                            : kLinuxX64) {}

  Found<FrameRegisters> read(Address frame) {
    for (size_t count = 0; frame != kEndOfFrames; ++count) {
      const MaybeAddress next = memory_.pointer(frame, 8);
      if (!next || count == kMostTransitions) return {std::move(found_.items), false};
      if (!add_inlined_call(frame) && !add_helper(frame) && !add_stub(frame) && !add_hijack(frame)) add_context(frame);
      frame = *next;
    }
    return std::move(found_);
  }

 private:
  Address word(Address base, int64_t offset) { return memory_.pointer(base, offset).value_or(0); }

  /// The end of the frame, if the registers are those of a managed frame that has a caller.
  MaybeAddress frame_end(const FrameRegisters& registers) {
    const ManagedCode* method = thread_.stack.contains(registers.sp) ? code_.managed_at(registers.position()) : nullptr;
    const auto unwound = method != nullptr ? code_.unwind(*method, registers) : std::nullopt;
    return unwound && thread_.stack.contains(unwound->caller.sp) ? MaybeAddress(unwound->caller.sp) : std::nullopt;
  }

  bool add(const FrameRegisters& registers) {
    if (!frame_end(registers)) return false;
    found_.items.push_back(registers);
    return true;
  }

  /// A P/Invoke. Its record lies in the calling method's own frame, and has no return address between calls.
  bool add_inlined_call(Address frame) {
    const FrameRegisters caller{word(frame, frames_.call_return), word(frame, frames_.call_stack_pointer),
                                word(frame, frames_.call_frame_pointer)};
    if (caller.sp > frame || !thread_.stack.contains(caller.sp) || thread_.stack.contains(caller.ip)) return false;
    if (frame_end(caller) > frame) return add(caller);
    const bool is_unreadable = code_.is_managed(caller.ip) && code_.managed_at(caller.position()) == nullptr;
    if (is_unreadable) found_.whole = false;
    return is_unreadable;
  }

  /// Before .NET 10, a helper that may block notes its own registers.
  bool add_helper(Address frame) {
    // On x64 they were noted inside a call, with its return address still on the stack.
    const FrameRegisters helper{word(frame, at_.helper_ip), word(frame, at_.helper_sp) + (is_arm64_ ? 0 : 8),
                                word(frame, at_.helper_fp)};
    if (word(frame, 32) != thread_.address || helper.sp > frame || !thread_.stack.contains(helper.sp)) return false;
    // Once the runtime has walked the stack itself, on arm64 it has replaced them with the caller's.
    if (is_arm64_ && memory_.u32(frame, 240) == 1 &&
        add({word(frame, 224), word(frame, 232), word(word(frame, 216), 0)}))
      return true;
    if (const auto caller = leave_helpers(code_, helper); !caller || !add(*caller)) found_.whole = false;
    return true;
  }

  /// A call that waits for its method to be compiled or resolved points at the registers that a stub has pushed.
  bool add_stub(Address frame) {
    const Address block = word(frame, 16);
    return block > frame && add_saved_by_stub(block + frames_.block_return);
  }

  /// A thread that was stopped as it returned has the return address, and a pointer to registers that end with it.
  bool add_hijack(Address frame) {
    constexpr int kMostSaved = 16;
    const Address saved = word(frame, frames_.hijack_arguments);
    if (word(frame, frames_.hijack_arguments - 8) != thread_.address || saved <= frame) return false;
    for (Address slot = saved; slot < saved + Bytes{8} * kMostSaved; slot += 8) {
      if (word(slot, 0) == word(frame, 16) && add_saved_by_stub(slot)) return true;
    }
    return false;
  }

  bool add_saved_by_stub(Address return_slot) {
    return add({word(return_slot, 0), return_slot + frames_.block_end, word(return_slot, frames_.block_frame_pointer)});
  }

  /// A thread that was interrupted points at a CONTEXT. One that threw has a CONTEXT inside, after its address.
  void add_context(Address frame) {
    constexpr Bytes kFurthestContext = 512;
    if (add(context_at(word(frame, 16), true))) return;
    for (Address context = align_up(frame + 24, 16); context < frame + kFurthestContext; context += 16) {
      const Address ip = word(context, at_.context_ip);
      // A fault has a flag before the address, and a throw does not.
      const bool is_fault = ip == word(frame, 24);
      if (ip != 0 && (is_fault || ip == word(frame, 16)) && add(context_at(context, is_fault))) return;
    }
  }

  FrameRegisters context_at(Address context, bool is_interrupted) {
    return {word(context, at_.context_ip), word(context, at_.context_sp), word(context, at_.context_fp),
            is_arm64_ && is_interrupted ? word(context, kContextLr) : 0, is_interrupted};
  }

  MemoryReader& memory_;
  CodeMap& code_;
  const ManagedThread& thread_;
  const CodeLayout& frames_;
  bool is_arm64_;
  SavedRegisters at_;
  Found<FrameRegisters> found_;
};

}  // namespace

Found<FrameRegisters> read_transitions(CoreClrHeap& heap, CodeMap& code, const ManagedThread& thread,
                                       Address first_frame) {
  return TransitionReader(heap, code, thread).read(first_frame);
}

std::optional<FrameRegisters> leave_helpers(CodeMap& code, FrameRegisters registers) {
  for (int depth = 0; depth < kDeepestHelpers; ++depth) {
    const std::optional<Unwound> unwound = code.unwind_native(registers);
    if (!unwound) break;
    registers = unwound->caller;
    if (const ManagedCode* caller = code.managed_at(registers.position()))
      return code.with_stack_pointer(*caller, registers);
    if (!code.is_native(registers.ip)) break;
  }
  return std::nullopt;
}

}  // namespace heaproot
