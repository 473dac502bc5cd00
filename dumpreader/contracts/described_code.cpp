#include "dumpreader/contracts/described_code.h"

#include <fmt/format.h>

#include <array>

#include "dumpreader/contracts/formulas.h"
#include "dumpreader/contracts/known_contracts.h"

namespace heaproot {
namespace {

constexpr auto kFixedCodeOffsets = std::to_array<FixedOffset>({
    {"Frame.Next", 8},
    {"FramedMethodFrame.TransitionBlockPtr", 16},
    {"ResumableFrame.TargetContextPtr", 16},
    {"SoftwareExceptionFrame.ReturnAddress", 16},
    {"HijackFrame.ReturnAddress", 16},
    {"CodeHeapListNode.Next"},
    {"CodeHeapListNode.Heap", 8},
    {"CodeHeapListNode.StartAddress", 16},
    {"CodeHeapListNode.EndAddress", 24},
    {"CodeHeapListNode.MapBase", 32},
    {"CodeHeapListNode.HeaderMap", 40},
    {"RealCodeHeader.DebugInfo"},
    {"RealCodeHeader.MethodDesc", 24},
    {"RealCodeHeader.NumUnwindInfos", 32},
    {"RealCodeHeader.UnwindInfos", 36},
    {"sizeof(Bucket)", 64},
    {"Bucket.Values", 32},
    {"MethodDesc.Flags3AndTokenRemainder"},
    {"MethodDesc.ChunkIndex", 2},
    {"MethodDesc.Flags", 6},
    {"MethodDescAlignment", 8},
    {"sizeof(MethodDescChunk)", 24},
    {"MethodDescChunk.MethodTable"},
    {"MethodDescChunk.FlagsAndTokenRange", 18},
    {"sizeof(StackTraceArrayHeader)", 16},
    {"sizeof(StackTraceElement)", 32},
    {"StackTraceElement.MethodDesc", 16},
    {"SyncBlockMaskLockThreadId", 0xFFFF},
});

DescribedCode described_code(Formulas& formulas) {
  return {.jit_manager = formulas.variable("EEJitManagerAddress"),
          .code_heaps = formulas.offset("EEJitManager.AllCodeHeaps"),
          .ready_to_run_info = formulas.offset("Module.ReadyToRunInfo"),
          .composite_info = formulas.offset("ReadyToRunInfo.CompositeInfo"),
          .image_base = formulas.offset("ReadyToRunInfo.LoadedImageBase"),
          .functions = formulas.offset("ReadyToRunInfo.RuntimeFunctions"),
          .function_count = formulas.offset("ReadyToRunInfo.NumRuntimeFunctions"),
          .cold_parts = formulas.offset("ReadyToRunInfo.HotColdMap"),
          .cold_part_count = formulas.offset("ReadyToRunInfo.NumHotColdMap"),
          .entry_point_buckets = formulas.offset("ReadyToRunInfo.EntryPointToMethodDescMap + HashMap.Buckets"),
          .lock_handle = formulas.offset("SyncBlock.Lock"),
          .thin_lock = formulas.offset("SyncBlock.ThinLock")};
}

}  // namespace

MaybeCodeLayout code_layout_from(const ContractDescriptor& descriptor, const RuntimeLayout& layout) {
  if (!has_unwinder(layout)) return code_layout_of(layout);
  if (const auto unknown = unknown_contracts(descriptor, ContractUse::Stacks); !unknown.empty()) {
    return tl::unexpected(
        fmt::format("the runtime has contracts that this release does not know: {}", fmt::join(unknown, ", ")));
  }
  Formulas formulas(descriptor, layout.pointer_size);
  const int block_return = formulas.offset("TransitionBlock.ReturnAddress");
  const int frame_pointer =
      formulas.offset(layout.arch == Arch::Arm64 ? "CalleeSavedRegisters.Fp" : "CalleeSavedRegisters.Rbp");
  const CodeLayout code{
      .thread_state = formulas.offset("Thread.State"),
      .thread_mode = formulas.offset("Thread.PreemptiveGCDisabled"),
      .first_frame = formulas.offset("Thread.Frame"),
      .managed_id = formulas.offset("Thread.Id"),
      .call_stack_pointer = formulas.offset("InlinedCallFrame.CallSiteSP"),
      .call_return = formulas.offset("InlinedCallFrame.CallerReturnAddress"),
      .call_frame_pointer = formulas.offset("InlinedCallFrame.CalleeSavedFP"),
      .block_return = block_return,
      .block_frame_pointer = formulas.offset("TransitionBlock.CalleeSavedRegisters") + frame_pointer - block_return,
      .block_end = formulas.offset("sizeof(TransitionBlock)") - block_return,
      .dynamic_method_name = formulas.offset("DynamicMethodDesc.MethodName"),
      .token_bits = formulas.offset("MethodDescTokenRemainderBitCount"),
      .hijack_arguments = formulas.offset("HijackFrame.HijackArgsPtr"),
      .described = described_code(formulas)};
  if (code.token_bits < 8 || code.token_bits > 16) formulas.note_fault("MethodDescTokenRemainderBitCount");
  formulas.expect(kFixedCodeOffsets);
  if (!formulas.fault().empty()) return tl::unexpected("the runtime is laid out otherwise: " + formulas.fault());
  return code;
}

}  // namespace heaproot
