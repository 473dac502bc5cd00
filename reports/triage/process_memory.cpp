#include "reports/triage/process_memory.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace heaproot {
namespace {

constexpr Bytes kPageSize = 4096;

/// A range and what it counts as. Where claims overlap, the lowest rank wins.
struct Claim {
  AddressRange range;
  size_t rank;
};

constexpr std::array kShareOfRank = {&ProcessMemory::heap, &ProcessMemory::heap,   &ProcessMemory::stacks,
                                     &ProcessMemory::code, &ProcessMemory::images, &ProcessMemory::native};
enum ClaimRank : uint8_t { kObjects, kCommitted, kStack, kCode, kImage, kUnclaimed };

std::vector<Claim> claims_of(const Target& target, const ProcessDetails* details, ProcessMemory& memory) {
  std::vector<Claim> claims;
  for (const FileMapping& mapping : target.mappings) {
    // The runtime maps its executable memory from a file without a name, to have a second view for writing.
    const bool is_code = contains(mapping.path, "doublemapper");
    const bool is_anonymous =
        mapping.path.starts_with("/memfd:") || mapping.path.starts_with("/dev/") || mapping.path.starts_with("/SYSV");
    if (is_code || !is_anonymous) claims.push_back({mapping.range, is_code ? kCode : kImage});
    if (!is_anonymous) memory.images_mapped += mapping.range.size();
  }
  for (const NativeModule& module : target.modules) {
    if (!target.mappings.empty()) break;
    claims.push_back({module.range, kImage});
    memory.images_mapped += module.range.size();
  }
  // Of a thread that the runtime does not know, only the part near the stack pointer can be told.
  constexpr Bytes kNearStackPointer = 32 * kKiB;
  for (const NativeThread& thread : target.threads) {
    const Address top = align_down(thread.stack_pointer, kPageSize);
    if (top > kNearStackPointer && top < UINT64_MAX - kNearStackPointer)
      claims.push_back({{top - kNearStackPointer, top + kNearStackPointer}, kStack});
  }
  if (details == nullptr) return claims;
  for (const HeapPart& part : details->heap) claims.push_back({part.range, kObjects});
  for (const AddressRange range : details->committed) claims.push_back({range, kCommitted});
  for (const auto& [thread, range] : details->stacks) claims.push_back({range, kStack});
  return claims;
}

Bytes bytes_in_nonzero_pages(const AddressSpace& space, AddressRange range, std::vector<uint8_t>& buffer) {
  static constexpr std::array<uint8_t, kPageSize> kZeros{};
  Bytes total = 0;
  for (Bytes done = 0; done < range.size(); done += buffer.size()) {
    const size_t size =
        space.read(range.start + done, ByteBuffer(buffer).first(std::min<Bytes>(buffer.size(), range.size() - done)));
    for (size_t page = 0; page < size; page += kPageSize) {
      const size_t length = std::min<size_t>(kPageSize, size - page);
      if (!std::equal(kZeros.begin(), kZeros.begin() + static_cast<ptrdiff_t>(length), &buffer[page])) total += length;
    }
  }
  return total;
}

}  // namespace

ProcessMemory measure_process_memory(const Target& target, const ProcessDetails* details) {
  ProcessMemory memory{.threads = target.threads.size()};
  std::map<Address, std::array<int, kUnclaimed>> changes = {{0, {}}, {UINT64_MAX, {}}};
  for (const Claim& claim : claims_of(target, details, memory)) {
    if (claim.range.start >= claim.range.end) continue;
    ++changes[claim.range.start][claim.rank];
    --changes[claim.range.end][claim.rank];
  }
  std::array<int, kUnclaimed> open{};
  std::vector<uint8_t> buffer(64 * kPageSize);
  for (auto change = changes.begin(); std::next(change) != changes.end(); ++change) {
    std::ranges::transform(open, change->second, open.begin(), std::plus());
    const size_t rank = std::ranges::find_if(open, [](int count) { return count > 0; }) - open.begin();
    for (const AddressRange part : target.memory->captured({change->first, std::next(change)->first})) {
      const Bytes used = rank == kObjects ? part.size() : bytes_in_nonzero_pages(*target.memory, part, buffer);
      memory.*kShareOfRank[rank] += used;
      if (rank == kCommitted) memory.heap_spare += used;
      memory.zeros += part.size() - used;
    }
  }
  return memory;
}

Json process_memory_json(const ProcessMemory& memory) {
  return {{"heap_bytes", memory.heap},
          {"stack_bytes", memory.stacks},
          {"image_bytes", memory.images},
          {"code_bytes", memory.code},
          {"native_bytes", memory.native},
          {"zero_bytes", memory.zeros},
          {"mapped_image_bytes", memory.images_mapped}};
}

Table process_memory_table(const ProcessMemory& memory) {
  using enum Table::Content;
  Table table{{{"Process", Text}, {"In the dump"}, {"", Text}},
              {{"managed heap", format_bytes(memory.heap),
                "the GC keeps " + format_bytes(memory.heap_spare) + " of it for reuse"},
               {"thread stacks", format_bytes(memory.stacks), format_count(memory.threads, "thread")},
               {"images", format_bytes(memory.images), format_bytes(memory.images_mapped) + " are mapped"},
               {"compiled code", format_bytes(memory.code), ""},
               {"other native", format_bytes(memory.native), memory.code == 0 ? "with compiled code" : ""},
               {"pages of zeros", format_bytes(memory.zeros), "most were never touched"}}};
  std::erase_if(table.rows, [](const auto& row) { return row[1] == format_bytes(0); });
  return table;
}

Findings inspect_process_memory(const ProcessMemory& memory, Bytes live_bytes) {
  // The runtime itself takes tens of megabytes, and its bookkeeping grows with the heap.
  constexpr Bytes kMuchNative = 100'000'000;
  constexpr size_t kManyThreads = 1000;
  Findings findings;
  if (const Bytes native = memory.native + memory.code; native >= kMuchNative && native > memory.heap) {
    findings.push_back(
        {.code = "native_memory",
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
        {.code = "many_threads",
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
