#include "dumpreader/clr/sync_blocks.h"

#include <algorithm>

namespace heaproot {

std::optional<uint32_t> SyncBlocks::index_of(Address object) {
  constexpr uint32_t kIsHash = 0x04000000;
  constexpr uint32_t kIndexMask = 0x03FFFFFF;
  const uint32_t header = header_of(object);
  return (header & (kIsHashOrSyncIndex | kIsHash)) == kIsHashOrSyncIndex ? std::optional(header & kIndexMask)
                                                                         : std::nullopt;
}

// The table has a block and its object for each index. If the runtime does not say where it is, it is the one that has
// this object. The runtime keeps the tables that it has outgrown, which have only the older ones.
MaybeAddress SyncBlocks::block_of(Address object) {
  const std::optional<uint32_t> index = index_of(object);
  if (!index) return std::nullopt;
  const int64_t entry = 2 * int64_t{*index};
  const auto has_object = [&](Address table) {
    return table % memory_.pointer_size() == 0 && memory_.element(table, entry + 1) == object;
  };
  constexpr int kMostSearches = 24;
  if (!has_object(table_) && searches_++ < kMostSearches) {
    const std::vector<Address> variables = memory_.words(runtime_.variables);
    const auto table = std::ranges::find_if(variables, [&](Address one) {
      return has_object(one) && memory_.pointer(one) == 0 && is_set(memory_.element(one, entry));
    });
    if (table != variables.end()) table_ = *table;
  }
  return has_object(table_) ? memory_.element(table_, entry) : std::nullopt;
}

Address SyncBlocks::lock_object_of(Address object) {
  if (!runtime_.code || !runtime_.code->described) return 0;
  return memory_.follow(block_of(object), {runtime_.code->described->lock_handle, 0}).value_or(0);
}

}  // namespace heaproot
