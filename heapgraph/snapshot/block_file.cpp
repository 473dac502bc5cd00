#include "heapgraph/snapshot/block_file.h"

#include <fmt/core.h>
#include <xxhash.h>
#include <zstd.h>

#include "base/cursor.h"
#include "base/memory_need.h"
#include "base/text.h"
#include "dumpreader/sources/input_file.h"

namespace heaproot {
namespace {

constexpr int kCompressionLevel = 3;
constexpr size_t kStartSize = 16;
constexpr size_t kEntrySize = 24;
/// zstd stores at most 128 KiB in 4 bytes.
constexpr Bytes kBestRatio = 32 * kKiB;

uint64_t checksum(ByteView bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

template <typename T>
void append(std::vector<uint8_t>& out, T value) {
  for (size_t index = 0; index < sizeof value; ++index) out.push_back(static_cast<uint8_t>(value >> (8 * index)));
}

Hint take_again() {
  return {"Copy the file again, or take another snapshot.", "heaproot collect -p PID -o app.hrsnap"};
}

Status check_within(const File& file, FileOffset position, Bytes size) {
  if (position <= file.size() && size <= file.size() - position) return {};
  return fail(ErrorCode::Truncated, fmt::format("the snapshot is cut off after {}", format_bytes(file.size())),
              {take_again()});
}

Result<std::vector<uint8_t>> read_next(const File& file, FileOffset& position, Bytes size) {
  HR_CHECK(check_within(file, position, size));
  std::vector<uint8_t> bytes(size);
  if (file.read(position, bytes) != size) return fail(ErrorCode::Io, "the snapshot could not be read to its end");
  position += size;
  return bytes;
}

}  // namespace

tl::unexpected<Error> damaged_snapshot(std::string_view what) {
  return fail(ErrorCode::Corrupt, fmt::format("the snapshot is damaged: {}", what), {take_again()});
}

PackedBlock PackedBlock::pack(ByteView content) {
  std::vector<uint8_t> packed(ZSTD_compressBound(content.size()));
  const size_t size = ZSTD_compress(packed.data(), packed.size(), content.data(), content.size(), kCompressionLevel);
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  return {content.size(), {packed.begin(), packed.begin() + static_cast<ptrdiff_t>(size)}};
}

bool PackedBlock::unpack(std::vector<uint8_t>& content) const {
  const uint64_t declared = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
  if (declared != unpacked_size && declared != ZSTD_CONTENTSIZE_UNKNOWN) return false;
  require_memory(unpacked_size);
  content.resize(unpacked_size);
  return ZSTD_decompress(content.data(), content.size(), bytes.data(), bytes.size()) == content.size();
}

std::vector<uint8_t> join_blocks(uint32_t version, const std::vector<PackedBlock>& blocks) {
  std::vector<uint8_t> out(kSnapshotSignature.begin(), kSnapshotSignature.end());
  append(out, version);
  append(out, static_cast<uint32_t>(blocks.size()));
  for (const PackedBlock& block : blocks) {
    append(out, Bytes{block.bytes.size()});
    append(out, block.unpacked_size);
    append(out, checksum(block.bytes));
  }
  append(out, checksum(out));
  for (const PackedBlock& block : blocks) out.insert(out.end(), block.bytes.begin(), block.bytes.end());
  return out;
}

Result<BlockTable> BlockTable::read(const File& file, uint32_t newest_version, FileOffset start) {
  FileOffset position = start;
  HR_TRY(opening, read_next(file, position, kStartSize));
  const uint32_t version = Cursor(opening, kSnapshotSignature.size()).u32();
  const uint32_t count = Cursor(opening, kSnapshotSignature.size() + 4).u32();
  if (version > newest_version) {
    return fail(ErrorCode::UnsupportedVersion,
                fmt::format("the snapshot has format version {}, and this heaproot reads up to version {}", version,
                            newest_version),
                {{"Update heaproot.", ""}});
  }
  position = start;
  HR_TRY(header, read_next(file, position, kStartSize + kEntrySize * count));
  HR_TRY(header_checksum, read_next(file, position, 8));
  if (Cursor(header_checksum).u64() != checksum(header)) return damaged_snapshot("its header's checksum is wrong");

  BlockTable found{version, {}, position};
  for (Cursor table(header, kStartSize); table.remaining() > 0;) {
    const Entry entry{found.end, table.u64(), table.u64(), table.u64()};
    HR_CHECK(check_within(file, entry.offset, entry.size));
    if (entry.unpacked_size / kBestRatio > entry.size)
      return damaged_snapshot(fmt::format("the size of block {} is wrong", found.entries.size()));
    found.end += entry.size;
    found.entries.push_back(entry);
  }
  return found;
}

Result<PackedBlock> BlockTable::read_block(const File& file, size_t index) const {
  const Entry& entry = entries[index];
  FileOffset position = entry.offset;
  HR_TRY(bytes, read_next(file, position, entry.size));
  if (entry.checksum != checksum(bytes))
    return damaged_snapshot(fmt::format("the checksum of block {} is wrong", index));
  return PackedBlock{entry.unpacked_size, std::move(bytes)};
}

Result<BlockFile> read_blocks(const File& file, uint32_t newest_version, FileOffset start) {
  HR_TRY(table, BlockTable::read(file, newest_version, start));
  BlockFile found{table.version};
  for (size_t index = 0; index < table.entries.size(); ++index) {
    HR_TRY(block, table.read_block(file, index));
    found.blocks.push_back(std::move(block));
  }
  return found;
}

}  // namespace heaproot
