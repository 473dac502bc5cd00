#include "dumpreader/clr/compiled_methods.h"

#include "base/text.h"

namespace heaproot {
namespace {

constexpr Bytes kLongestMethod = 16 * kKiB;
/// In a RealCodeHeader, after the pointers to its debug, exception and GC information.
constexpr int kMethodDescWord = 3;
/// A MethodDescChunk has its type, the next chunk, and then two counts and the high bits of its methods' tokens.
constexpr int kChunkHeaderWords = 3;
constexpr int64_t kChunkTokenRange = 18;
/// How many low bits of its token a MethodDesc has, which differs between versions.
constexpr std::array<unsigned, 2> kTokenRemainderBits = {12, 14};

}  // namespace

CompiledMethods::CompiledMethods(ManagedHeap& heap, const RangeSet& code) : heap_(heap), code_(code) {
  for (const MemoryRegion& region : heap.target.regions) {
    if (region.executable) runnable_.append(region.range);
  }
  runnable_ = runnable_ & code;
}

const CompiledMethod* CompiledMethods::at(Address address) {
  if (heap_.layout().pointer_size != 8 || !runnable_.contains(address)) return nullptr;
  const auto [entry, fresh] = known_.try_emplace(address);
  if (fresh) entry->second = search_before(address);
  const std::optional<CompiledMethod>& method = entry->second;
  return method ? &*method : nullptr;
}

std::optional<CompiledMethod> CompiledMethods::search_before(Address address) {
  // A method starts at a multiple of 4 bytes.
  for (Bytes back = 8; back < kLongestMethod; back += 4) {
    const MaybeAddress header = heap_.memory.pointer(align_down(address, 4) - back);
    if (!header) break;
    if (*header % 8 != 0 || !code_.contains(*header)) continue;
    const MaybeAddress method_desc = heap_.memory.element(header, kMethodDescWord);
    if (auto method = method_desc ? describe(*method_desc) : std::nullopt) return method;
  }
  return std::nullopt;
}

std::optional<CompiledMethod> CompiledMethods::describe(Address method_desc) {
  const Address chunk = method_desc - Bytes{8} * (kChunkHeaderWords + heap_.memory.u8(method_desc, 2).value_or(0));
  const std::optional<MethodTable> type = heap_.types.read(heap_.memory.pointer(chunk).value_or(0));
  if (!type) return std::nullopt;
  const Assembly& assembly = heap_.names.assembly_of(*type);
  // Not through `names`, which would report the stubs that have no metadata as names that are missing.
  if (!assembly.metadata || assembly.is_emitted) return CompiledMethod();
  CompiledMethod method{source_definition_name(*assembly.metadata, type->type_def_row).value_or(""), assembly.name};
  if (method.name.empty()) return CompiledMethod();
  for (const unsigned bits : kTokenRemainderBits) {
    const uint32_t low = heap_.memory.u16(method_desc).value_or(0) & ((1U << bits) - 1);
    const uint32_t high = heap_.memory.u16(chunk, kChunkTokenRange).value_or(0) & ((1U << (24 - bits)) - 1);
    const auto name = assembly.metadata->method_name(type->type_def_row, high << bits | low);
    if (!name) continue;
    // The type that the compiler makes for a lambda or an async method is named after its source already.
    if (!contains(method.name, " ")) method.name.append(".").append(*name);
    break;
  }
  method.name = printable(method.name);
  return method;
}

}  // namespace heaproot
