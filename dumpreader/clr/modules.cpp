#include "dumpreader/clr/modules.h"

#include <algorithm>
#include <unordered_set>

namespace heaproot {
namespace {

constexpr uint32_t kMostEntries = 1U << 24;  // A token has 24 bits for its row.

/// The blocks of a LookupMap: each is a link, a table and a count.
std::vector<AddressRange> type_def_tables(MemoryReader& memory, const RuntimeLayout& layout, Address module) {
  std::vector<AddressRange> tables;
  Bytes allowance = kMostEntries;
  for (MaybeAddress block = module + layout.module.type_def_map; is_set(block); block = memory.pointer(block)) {
    const Address table = memory.element(block, 1).value_or(0);
    const uint32_t count = memory.u32(block, int64_t{2} * layout.pointer_size).value_or(0);
    if (count == 0 || count > allowance || tables.size() > 0xFFFF) break;
    allowance -= count;
    tables.push_back({table, table + Bytes{count} * layout.pointer_size});
  }
  return tables;
}

/// Table entries carry flags in their low bits.
Address without_flags(Address entry, const RuntimeLayout& layout) { return align_down(entry, layout.pointer_size); }

void add_constructed_types(MemoryReader& memory, const RuntimeLayout& layout, Address module,
                           std::vector<Address>& types) {
  const MaybeAddress hash = memory.pointer(module, layout.module.type_hash);
  const Address buckets = memory.element(hash, 2).value_or(0);
  const int first = layout.module.first_type_bucket;
  const auto count = first == 0 ? memory.u32(hash, int64_t{3} * layout.pointer_size) : memory.u32(buckets);
  if (!count || *count > kMostEntries) return;
  const Address start = buckets + Bytes{layout.pointer_size} * first;
  std::unordered_set<Address> seen;
  for (Address node : memory.words({start, start + Bytes{*count} * layout.pointer_size})) {
    // An odd link marks the end of a chain.
    for (; node != 0 && node % 2 == 0 && seen.insert(node).second; node = memory.element(node, 1).value_or(0)) {
      if (const Address type = memory.pointer(node).value_or(0); type != 0) types.push_back(align_down(type, 2));
    }
  }
}

}  // namespace

std::optional<std::vector<Address>> read_modules(MemoryReader& memory, const RuntimeLayout& layout, Address domain,
                                                 size_t limit) {
  // An ArrayList: a count, then blocks that are each a link, a capacity and the entries.
  const Address list = domain + layout.module.assembly_list;
  const auto count = memory.u32(list);
  if (!count || *count == 0 || *count > kMostEntries) return std::nullopt;
  std::vector<Address> modules;
  size_t left = std::min<size_t>(*count, limit);
  for (MaybeAddress block = list + layout.pointer_size; left > 0; block = memory.pointer(block)) {
    const uint32_t capacity = memory.u32(block, layout.pointer_size).value_or(0);
    if (capacity == 0) return std::nullopt;
    for (int64_t index = 0; index < capacity && left > 0; ++index, --left) {
      // An unloaded assembly leaves a null entry, and one still loading has no module yet.
      const Address module = memory.follow(memory.element(block, 2 + index), layout.module.entry_to_module).value_or(0);
      if (module != 0) modules.push_back(module);
    }
  }
  return modules;
}

Address type_of_row(MemoryReader& memory, const RuntimeLayout& layout, Address module, uint32_t row) {
  Bytes offset = Bytes{row} * layout.pointer_size;
  for (const AddressRange table : type_def_tables(memory, layout, module)) {
    if (offset < table.size()) return without_flags(memory.pointer(table.start + offset).value_or(0), layout);
    offset -= table.size();
  }
  return 0;
}

std::vector<Address> read_loaded_types(MemoryReader& memory, const RuntimeLayout& layout, Address module) {
  std::vector<Address> types;
  for (const AddressRange table : type_def_tables(memory, layout, module)) {
    for (const Address entry : memory.words(table)) {
      if (entry != 0) types.push_back(without_flags(entry, layout));
    }
  }
  add_constructed_types(memory, layout, module, types);
  return types;
}

}  // namespace heaproot
