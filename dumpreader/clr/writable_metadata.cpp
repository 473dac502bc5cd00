// The offsets are those of CMiniMdRW, and have been the same in every version. The way to it has not, so that is found
// by its shape. Nothing is believed unless the tables have exactly the size that their counts of rows imply.
#include "dumpreader/clr/writable_metadata.h"

#include <algorithm>

namespace heaproot {
namespace {

constexpr int kWordsBeforeImporter = 12;
constexpr int kStoreInImporter = 16;
constexpr int kHeapFlagsInStore = 14;
constexpr int kRowCountsInStore = 32;
constexpr int kTablesInStore = 1368;
constexpr int kTablePoolSize = 80;
constexpr int kStringsInStore = 5328;
constexpr int kBlobsInStore = 5456;
constexpr int kTablesInAssembly = 0x2D;
constexpr size_t kMostPoolSegments = 4096;

/// A pool is a list of segments, and has the first in itself. That one may lie in the image, which a dump may lack.
std::optional<Metadata::Update::Heap> read_pool(MemoryReader& memory, Address pool, Bytes& room) {
  Metadata::Update::Heap content;
  Address segment = pool + 8;
  for (size_t index = 0; segment != 0; ++index) {
    const MaybeAddress data = memory.pointer(segment);
    const MaybeAddress next = memory.pointer(segment, 8);
    const auto size = memory.u32(segment, 20);
    if (!data || !next || !size || *size > room || index == kMostPoolSegments) return std::nullopt;
    room -= *size;
    const std::vector<AddressRange> captured = memory.space().captured({*data, *data + *size});
    Bytes readable = 0;
    for (const AddressRange part : captured) readable += part.size();
    if (readable < *size && index > 0) return std::nullopt;
    if (readable < *size) {
      content.kept = *size;
    } else {
      content.added.resize(content.added.size() + *size);
      memory.space().read(*data, ByteBuffer(content.added).last(*size));
    }
    segment = *next;
  }
  return content;
}

std::optional<Metadata> read_store(MemoryReader& memory, Address store, const Metadata& original) {
  Metadata::Update update{.heap_flags = memory.u8(store, kHeapFlagsInStore).value_or(0)};
  bool has_grown = false;
  for (int table = 0; table < kTablesInAssembly; ++table) {
    const uint32_t rows = update.row_counts[table] = memory.u32(store, kRowCountsInStore + 4 * table).value_or(0);
    const uint32_t before = original.row_counts()[table];
    if (rows < before || (table == Metadata::kModule && rows != 1)) return std::nullopt;
    has_grown = has_grown || rows > before;
  }
  if (!has_grown) return std::nullopt;

  Bytes room = kLargestMetadata;
  for (int table = 0; table < kTablesInAssembly; ++table) {
    const auto rows = read_pool(memory, store + kTablesInStore + Bytes{kTablePoolSize} * table, room);
    if (!rows || rows->kept > 0) return std::nullopt;
    std::ranges::copy(rows->added, std::back_inserter(update.tables));
  }
  auto strings = read_pool(memory, store + kStringsInStore, room);
  auto blobs = read_pool(memory, store + kBlobsInStore, room);
  if (!strings || !blobs) return std::nullopt;
  update.strings = std::move(*strings);
  update.blobs = std::move(*blobs);
  return original.updated(update);
}

}  // namespace

std::optional<Metadata> read_updated_metadata(MemoryReader& memory, Address assembly, const Metadata& original) {
  if (memory.pointer_size() != 8) return std::nullopt;
  for (int word = 0; word < kWordsBeforeImporter; ++word) {
    const MaybeAddress store = memory.follow(assembly, {8 * word, kStoreInImporter});
    if (auto updated = is_set(store) ? read_store(memory, *store, original) : std::nullopt) return updated;
  }
  return std::nullopt;
}

}  // namespace heaproot
