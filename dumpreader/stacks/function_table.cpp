#include "dumpreader/stacks/function_table.h"

#include <algorithm>
#include <ranges>

#include "base/cursor.h"

namespace heaproot {

FunctionTable::FunctionTable(Arch arch, ImageReader image, AddressRange table,
                             const std::vector<AddressRange>& readable)
    : arch_(arch), image_(std::move(image)), start_(table.start) {
  const Bytes size = entry_size(arch);
  for (const AddressRange part : readable) {
    const AddressRange indexes{(part.start - start_ + size - 1) / size, (part.end - start_) / size};
    if (indexes.start < indexes.end) parts_.push_back(indexes);
  }
}

uint32_t FunctionTable::start_of(uint64_t index) const {
  return Cursor(read_bytes(image_, start_ + index * entry_size(arch_), 4)).u32();
}

std::optional<Function> FunctionTable::at(uint64_t index) const {
  const auto bytes = read_bytes(image_, start_ + index * entry_size(arch_), entry_size(arch_));
  if (bytes.empty()) return std::nullopt;
  const uint32_t start = Cursor(bytes).u32();
  const uint32_t second = Cursor(bytes, 4).u32();
  if (arch_ != Arch::Arm64) return Function{start, second, Cursor(bytes, 8).u32()};
  const auto length = arm64_function_length(image_, second);
  return length ? std::optional(Function{start, start + *length, second}) : std::nullopt;
}

std::optional<uint64_t> FunctionTable::search(AddressRange part, uint64_t offset) const {
  const auto indexes = std::views::iota(static_cast<uint32_t>(part.start), static_cast<uint32_t>(part.end));
  const auto after = std::ranges::partition_point(indexes, [&](uint32_t index) { return start_of(index) <= offset; });
  if (after == indexes.begin()) return std::nullopt;
  return part.start + static_cast<uint64_t>(after - indexes.begin()) - 1;
}

std::optional<Function> FunctionTable::find(uint64_t offset) const {
  for (const AddressRange part : parts_) {
    const auto index = search(part, offset);
    const auto function = index ? at(*index) : std::nullopt;
    if (function && offset >= function->start && offset < function->end) return function;
  }
  return std::nullopt;
}

std::optional<uint32_t> FunctionTable::index_of(uint64_t start) const {
  for (const AddressRange part : parts_) {
    if (const auto index = search(part, start); index && start_of(*index) == start)
      return static_cast<uint32_t>(*index);
  }
  return std::nullopt;
}

bool FunctionTable::rules_out(uint64_t offset) const {
  const auto surrounds = [&](AddressRange part) {
    return start_of(part.start) <= offset && offset < start_of(part.end - 1);
  };
  return std::ranges::any_of(parts_, surrounds) && !find(offset);
}

FunctionTable open_function_table(MemoryReader& memory, Arch arch, Address base, AddressRange table, ImageReader file) {
  // One assembly is compiled ahead of time for each platform, and all those files have the same metadata.
  const auto in_file = file ? find_function_table(file) : std::nullopt;
  if (in_file && in_file->start == table.start && in_file->end == table.end)
    return {arch, image_in_memory(memory, base, std::move(file)), table, {table}};
  std::vector<AddressRange> readable = memory.space().captured({base + table.start, base + table.end});
  for (AddressRange& part : readable) part = {part.start - base, part.end - base};
  return {arch, image_in_memory(memory, base), table, readable};
}

}  // namespace heaproot
