#include "analysis/triage/context/process_memory.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "dumpreader/native/memory_map.h"

namespace heaproot {
namespace {

constexpr Bytes kPageSize = 4096;
/// The bounds of a stack are unknown unless the runtime knows its thread, so this much on each side of the stack
/// pointer counts as stack.
constexpr Bytes kNearStackPointer = 32 * kKiB;
/// Large enough to make the cost of a read small, and small enough to stay in the cache.
constexpr Bytes kPagesPerRead = 64;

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
    const bool is_code = contains(mapping.path, kCompiledCodeFile);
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
  std::vector<uint8_t> buffer(kPagesPerRead * kPageSize);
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

}  // namespace heaproot
