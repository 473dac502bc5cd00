#include "dumpreader/clr/gc_variables.h"

#include <array>

namespace heaproot {
namespace {

constexpr Bytes kGenerationCount = 5;

// Positions in the GC's own arrays of field offsets, which differ between builds and so are read from the target.
constexpr int kStartSegmentField = 1;
constexpr int kAllocationStartField = 2;

struct HeapVariable {
  MaybeAddress HeapVariables::* member;
  /// In the array for a heap of server GC.
  int field;
  /// In GcDacVars, for workstation GC: a key of the layout, or else an index that no version has moved.
  int GcLayout::* key;
  int slot = 0;
};

constexpr auto kHeapVariables = std::to_array<HeapVariable>({
    {&HeapVariables::alloc_allocated, 0, &GcLayout::alloc_allocated},
    {&HeapVariables::ephemeral_segment, 1, &GcLayout::ephemeral_segment},
    {&HeapVariables::finalize_queue, 2, &GcLayout::finalize_queue},
    {&HeapVariables::mark_array, 12, nullptr, 8},
    {&HeapVariables::next_sweep_object, 13, nullptr, 16},
    {&HeapVariables::lowest_marked, 14, nullptr, 13},
    {&HeapVariables::highest_marked, 15, nullptr, 14},
    {&HeapVariables::generation_table, 18, &GcLayout::generation_table},
});

}  // namespace

bool is_gc_dac_vars(MemoryReader& memory, const GcLayout& at, Address address) {
  if (memory.pointer(address, at.generation_count) != kGenerationCount) return false;
  const uint8_t major = memory.u8(address).value_or(0);
  const Bytes generation_size = memory.pointer(address, at.generation_size).value_or(0);
  return major >= 1 && major <= 9 && generation_size >= 64 && generation_size <= 1024 &&
         memory.u32(memory.pointer(address, at.max_generation)) == 2;
}

GcVariables read_gc_dac_vars(MemoryReader& memory, const GcLayout& at, Address address) {
  const auto slot = [&](int offset) { return memory.pointer(address, offset).value_or(0); };
  const auto field_offset = [&](int array, int field) {
    return memory.value<int32_t>(slot(array), int64_t{4} * field).value_or(kAbsent);
  };
  GcVariables variables{.collecting_flag = slot(at.structures_invalid),
                        .background_state = slot(at.background_state),
                        .handle_table_map = slot(at.handle_table_map),
                        .heaps = slot(at.heaps),
                        .heap_count = slot(at.heap_count),
                        .generation_size = slot(at.generation_size),
                        .start_segment = field_offset(at.generation_field_offsets, kStartSegmentField),
                        .allocation_start = field_offset(at.generation_field_offsets, kAllocationStartField)};
  for (const HeapVariable& variable : kHeapVariables) {
    MaybeAddress& place = variables.heap.*variable.member;
    if (variables.heaps == 0) {
      place =
          variable.key != nullptr ? memory.pointer(address, at.*variable.key) : memory.element(address, variable.slot);
    } else if (const int offset = field_offset(at.heap_field_offsets, variable.field); offset >= 0) {
      place = offset;
    }
  }
  return variables;
}

}  // namespace heaproot
