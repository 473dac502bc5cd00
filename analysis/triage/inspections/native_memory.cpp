#include <fmt/core.h>

#include "analysis/native/memory_notes.h"
#include "analysis/triage/inspections/inspections.h"
#include "base/text.h"
#include "heapgraph/framework/native_wrappers.h"

namespace heaproot {
namespace {

/// The runtime itself takes tens of megabytes, and its bookkeeping grows with the heap.
constexpr Bytes kMuchNative = 100'000'000;
/// A busy thread pool has a few hundred at most. Threads that a program starts for one purpose are far fewer.
constexpr uint64_t kManyThreads = 1000;
constexpr int64_t kManyOwnThreads = 200;
constexpr int64_t kManyGenerated = 200;
/// Serializers, ORMs and mappers generate some methods for each type that they meet.
constexpr int64_t kManyDynamicMethods = 20'000;
/// Libraries keep tables of their own, and most dumps lack the variables that lead to them.
constexpr int64_t kMuchLost = 16'000'000;
/// A reserve is worth a note once it is a third of the process, and this large.
constexpr int64_t kMuchReserve = 30'000'000;
/// The GC of a sound process keeps a budget for new objects that depends on the processor's cache.
constexpr Bytes kMuchGcReserve = 300'000'000;
constexpr int64_t kReservePartOfProcess = 3;

Finding mostly_native(Bytes native, Bytes live) {
  return {.code = FindingCode::NativeMemory,
          .confidence = Confidence::Likely,
          .subject = "native memory",
          .message = fmt::format("Most of the memory is not managed: {} is native, and live objects take {}.",
                                 format_bytes(native), format_bytes(live)),
          .bytes = native,
          .advice =
              "Look for native libraries and AllocHGlobal whose memory is not freed, and for wrappers that are "
              "not disposed."};
}

Finding many_threads(uint64_t count, Bytes stacks) {
  return {.code = FindingCode::ManyThreads,
          .confidence = Confidence::Likely,
          .subject = "threads",
          .message = fmt::format("The process has {}, each with a stack.", format_count(count, "thread")),
          .bytes = stacks,
          .count = count,
          .advice = "Look for threads that never end, and for code that blocks the thread pool."};
}

Finding from_note(FindingCode code, Confidence confidence, const MemoryNote& note) {
  const auto bytes = static_cast<Bytes>(note.bytes);
  const bool is_leak = !is_reserve(note.cause);
  return {.code = code,
          .severity = is_leak ? Severity::Warning : Severity::Note,
          .confidence = confidence,
          .subject = is_leak && !note.largest.empty() ? note.largest : std::string(cause_text(note.cause)),
          .message = fmt::format("{} is {}.", format_bytes(bytes), cause_text(note.cause)),
          .bytes = bytes,
          .count = static_cast<uint64_t>(note.count),
          .evidence = note.evidence,
          .advice = note.advice};
}

std::optional<Finding> finding_for(const MemoryGrowth& memory, const CauseShare& share) {
  const MemoryAccount& account = memory.accounts.back();
  const MemoryNote note = note_on(memory, share.cause);
  const bool is_large_reserve =
      share.bytes >= kMuchReserve && static_cast<Bytes>(share.bytes * kReservePartOfProcess) >= account.total();
  const auto when = [&](bool holds, FindingCode code, Confidence confidence) {
    return holds ? std::optional(from_note(code, confidence, note)) : std::nullopt;
  };
  switch (share.cause) {
    case MemoryCause::AwaitingFinalizers:
      return when(share.is_notable, FindingCode::AwaitingFinalizers, Confidence::Likely);
    case MemoryCause::NativeLost: return when(share.bytes >= kMuchLost, FindingCode::NativeLost, Confidence::Possible);
    case MemoryCause::MallocRetention: return when(is_large_reserve, FindingCode::MallocRetention, Confidence::Certain);
    case MemoryCause::GcReserve:
      return when(is_large_reserve && account[MemoryPart::GcFree] >= kMuchGcReserve, FindingCode::GcReserve,
                  Confidence::Certain);
    case MemoryCause::LoadedCode:
      return when(note.count >= (note.largest == kDynamicMethods ? kManyDynamicMethods : kManyGenerated),
                  FindingCode::GeneratedCode, Confidence::Possible);
    case MemoryCause::Threads: break;
    default: return std::nullopt;
  }
  const uint64_t threads = total_count(account.threads);
  if (threads < kManyThreads && (note.count < kManyOwnThreads || note.largest == kPoolThreads)) return std::nullopt;
  Finding finding = many_threads(threads, account[MemoryPart::Stacks]);
  finding.evidence = note.evidence;
  finding.advice = note.advice;
  return finding;
}

}  // namespace

Findings inspect_account(const MemoryGrowth& memory) {
  Findings findings;
  for (const CauseShare& share : memory.shares) {
    if (std::optional<Finding> finding = finding_for(memory, share)) findings.push_back(std::move(*finding));
  }
  using enum MemoryPart;
  const MemoryAccount& account = memory.accounts.back();
  const Bytes native = account[MallocUsed] + account[MallocFree] + account[LoadedCode] + account[Other];
  if (native < kMuchNative || native <= account[GcLive] + account[GcGarbage] + account[GcFree]) return findings;

  Finding& sum = findings.emplace_back(mostly_native(native, account[GcLive]));
  const MemoryNote note = note_on(memory, memory.shares.front().cause);
  sum.evidence = {fmt::format("{} is {}", format_bytes(static_cast<Bytes>(note.bytes)), cause_text(note.cause))};
  if (note.cause == MemoryCause::Unknown) sum.evidence = note.evidence;
  if (!note.advice.empty()) sum.advice = note.advice;
  return findings;
}

Findings inspect_process_memory(const ProcessMemory& memory, Bytes live_bytes) {
  Findings findings;
  if (const Bytes native = memory.native + memory.code; native >= kMuchNative && native > memory.heap)
    findings.push_back(mostly_native(native, live_bytes));
  if (memory.threads >= kManyThreads) findings.push_back(many_threads(memory.threads, memory.stacks));
  return findings;
}

}  // namespace heaproot
