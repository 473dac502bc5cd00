#include "dumpreader/stacks/jit_code.h"

#include <algorithm>

#include "dumpreader/stacks/function_table.h"

namespace heaproot {
namespace {

constexpr Bytes kJitManagerSize = 512;
constexpr size_t kMostCodeHeaps = 100'000;
constexpr uint32_t kMostHandlers = 8192;
constexpr Bytes kLongestMethod = 16 * kMiB;

/// A nibble stands for 32 bytes of code, and eight of them make a word.
constexpr Bytes kBytesPerNibble = 32;
constexpr Bytes kBytesPerMapWord = 8 * kBytesPerNibble;

}  // namespace

JitCode::JitCode(const Target& target, MemoryReader& memory, const Runtime& runtime)
    : memory_(memory), runtime_(runtime) {
  const auto module = std::ranges::find(target.modules, runtime.module_path, &NativeModule::path);
  if (module != target.modules.end()) runtime_image_ = module->range;
  if (const std::optional<DescribedCode>& at = runtime.code->described) {
    add_list(memory.follow(at->jit_manager, {0, at->code_heaps}).value_or(0));
    return;
  }
  for (const Address manager : memory.words(runtime.variables)) {
    if (!is_runtime_object(manager)) continue;
    // What else points at a heap may not point at the first, so all lists are merged.
    for (const Address first : memory.words({manager, manager + kJitManagerSize})) add_list(first);
  }
}

void JitCode::add_list(Address first) {
  for (Address record = first; heaps_.size() < kMostCodeHeaps; record = memory_.pointer(record).value_or(0)) {
    const std::optional<CodeHeap> heap = read_heap(record);
    if (!heap || !heaps_.emplace(heap->code.end, *heap).second) break;
  }
}

/// A C++ object of the runtime's starts with a pointer into the runtime's own image.
bool JitCode::is_runtime_object(Address address) const {
  return address % 8 == 0 && address >= 64 * kKiB && runtime_image_.contains(memory_.pointer(address).value_or(0));
}

/// A HeapList: the next one, the heap, the bounds of its code, the page that its map starts at, and the map.
std::optional<JitCode::CodeHeap> JitCode::read_heap(Address record) const {
  if (record % 8 != 0) return std::nullopt;
  const auto word = [&](int index) { return memory_.element(record, index).value_or(0); };
  const Address start = word(2);
  if (start == 0) return std::nullopt;
  const CodeHeap heap{{start, word(3)}, word(4), word(5)};
  const bool fits = heap.code.end >= start && heap.code.size() < 4 * kGiB && heap.map_base % (4 * kKiB) == 0 &&
                    start - heap.map_base < 64 * kKiB && heap.map != 0 && is_runtime_object(word(1));
  return fits ? std::optional(heap) : std::nullopt;
}

const JitCode::CodeHeap* JitCode::heap_at(Address address) const {
  const auto found = heaps_.upper_bound(address);
  return found != heaps_.end() && found->second.code.contains(address) ? &found->second : nullptr;
}

// A nibble is 0, or one more than the offset in fours of the method that starts in its bytes. From .NET 10 on, a word
// that lies wholly inside a method holds that method's offset instead, and ends in a nibble above 8.
MaybeAddress JitCode::method_start(const CodeHeap& heap, Address address) const {
  const Bytes offset = address - heap.map_base;
  const Bytes last_word = offset / kBytesPerMapWord;
  for (Bytes back = 0; back <= std::min(last_word, kLongestMethod / kBytesPerMapWord); ++back) {
    const Bytes index = last_word - back;
    const auto word = memory_.u32(heap.map + 4 * index);
    if (!word) break;
    if (const Bytes low = *word & 15; low > 8) return heap.map_base + (*word - low) + 4 * (low - 9);
    for (unsigned nibble = 8; nibble-- > 0;) {
      const Bytes value = *word >> (28 - 4 * nibble) & 15;
      const Bytes start = index * kBytesPerMapWord + nibble * kBytesPerNibble + 4 * (value - 1);
      if (value != 0 && start <= offset) return heap.map_base + start;
    }
  }
  return std::nullopt;
}

std::optional<ManagedCode> JitCode::find(Address address) const {
  const CodeHeap* heap = heap_at(address);
  const MaybeAddress start = heap != nullptr ? method_start(*heap, address) : std::nullopt;
  // A RealCodeHeader: debug information, two more tables, the MethodDesc, and a count of the functions that follow.
  const MaybeAddress header = memory_.pointer(start, -8);
  const MaybeAddress method_desc = memory_.element(header, 3);
  const auto count = memory_.u32(header, 32);
  const auto first_function = memory_.u32(header, 36);
  if (!start || !header || !method_desc || !first_function || !count || *count > kMostHandlers) return std::nullopt;

  const Arch arch = runtime_.layout->arch;
  const Address base = *start - *first_function;
  const AddressRange entries{*header + 36 - base, *header + 36 - base + *count * FunctionTable::entry_size(arch)};
  // The header may lie below the base, so its offset is taken as one that wraps around.
  const FunctionTable table(arch, image_in_memory(memory_, base), entries, {entries});
  // Not sorted: the JIT may reserve an entry and leave it empty.
  for (uint32_t index = 0; index < *count; ++index) {
    const std::optional<Function> function = table.at(index);
    if (function && address - base >= function->start && address - base < function->end)
      return ManagedCode{*method_desc, base, table.image(), *function, *start, memory_.pointer(header).value_or(0)};
  }
  return std::nullopt;
}

}  // namespace heaproot
