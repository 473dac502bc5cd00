#include "dumpreader/clr/gc_desc.h"

#include <algorithm>

namespace heaproot {
namespace {

// Only an inline array passes the count of fields. A damaged base size stretches every run, which is stored less it.
constexpr uint32_t kMostFixedReferences = 1U << 18;

std::optional<std::vector<uint32_t>> repeating_offsets(MemoryReader& memory, Address method_table,
                                                       const TypeOutline& array, int64_t items) {
  const uint32_t pointer = memory.pointer_size();
  const auto start = memory.element(method_table, -2);
  if (!start || !array.is_array || items > array.component_size) return std::nullopt;
  std::vector<uint32_t> offsets;
  Bytes offset = *start - (array.base_size - pointer);
  for (int64_t item = 0; item < items; ++item) {
    // The low half of a word counts references; the high half counts the bytes after them.
    const auto word = memory.element(method_table, -3 - item);
    if (!word) return std::nullopt;
    const unsigned half = pointer * 4;
    for (uint64_t left = *word & ((uint64_t{1} << half) - 1); left > 0; --left, offset += pointer) {
      if (offset >= array.component_size || offset + pointer > array.component_size) return std::nullopt;
      offsets.push_back(static_cast<uint32_t>(offset));
    }
    offset += *word >> half;
  }
  return offsets;
}

}  // namespace

// It grows downwards: a count, then runs of references.
std::optional<std::vector<uint32_t>> reference_offsets(MemoryReader& memory, Address method_table,
                                                       const TypeOutline& type) {
  std::vector<uint32_t> offsets;
  if (!type.has_references) return offsets;
  const uint32_t pointer = memory.pointer_size();
  const auto runs = memory.value<int32_t>(method_table, -int64_t{pointer});
  if (!runs || *runs == 0) return std::nullopt;
  if (*runs < 0) return repeating_offsets(memory, method_table, type, -int64_t{*runs});
  if (type.is_array) {
    // Elements that consist of references alone.
    for (uint32_t offset = 0; offset + pointer <= type.component_size; offset += pointer) offsets.push_back(offset);
    return offsets;
  }
  const uint32_t most = std::min(type.base_size / pointer, kMostFixedReferences);
  for (int64_t run = 0; run < *runs; ++run) {
    const auto start = memory.element(method_table, -2 - 2 * run);
    const auto length_less_size = memory.element(method_table, -3 - 2 * run);
    if (!start || !length_less_size || *start < pointer || *start > type.base_size || run > most) return std::nullopt;
    const Bytes end = *start + static_cast<uint32_t>(*length_less_size + type.base_size);
    if (end + pointer > type.base_size || offsets.size() + (end - *start) / pointer > most) return std::nullopt;
    for (Bytes offset = *start; offset < end; offset += pointer) offsets.push_back(static_cast<uint32_t>(offset));
  }
  std::ranges::sort(offsets);
  return offsets;
}

}  // namespace heaproot
