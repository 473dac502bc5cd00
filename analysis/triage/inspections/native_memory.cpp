#include <fmt/core.h>

#include "analysis/triage/inspections/inspections.h"
#include "base/text.h"

namespace heaproot {
namespace {

/// The runtime itself takes tens of megabytes, and its bookkeeping grows with the heap.
constexpr Bytes kMuchNative = 100'000'000;
/// A busy thread pool has a few hundred at most.
constexpr size_t kManyThreads = 1000;

}  // namespace

Findings inspect_process_memory(const ProcessMemory& memory, Bytes live_bytes) {
  Findings findings;
  if (const Bytes native = memory.native + memory.code; native >= kMuchNative && native > memory.heap) {
    findings.push_back(
        {.code = FindingCode::NativeMemory,
         .confidence = Confidence::Likely,
         .subject = "native memory",
         .message = fmt::format("Most of the memory is not managed: {} is native, and live objects take {}.",
                                format_bytes(native), format_bytes(live_bytes)),
         .bytes = native,
         .advice = "Look for native libraries and AllocHGlobal whose memory is not freed, and for wrappers that are "
                   "not disposed."});
  }
  if (memory.threads >= kManyThreads) {
    findings.push_back(
        {.code = FindingCode::ManyThreads,
         .confidence = Confidence::Likely,
         .subject = "threads",
         .message = fmt::format("The process has {}, each with a stack.", format_count(memory.threads, "thread")),
         .bytes = memory.stacks,
         .count = memory.threads,
         .advice = "Look for threads that never end, and for code that blocks the thread pool."});
  }
  return findings;
}

}  // namespace heaproot
