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

Result<std::vector<uint8_t>> read_next(const File& file, FileOffset& position, Bytes size) {
  if (size > file.size() - position) {
    return fail(ErrorCode::Truncated, fmt::format("the snapshot is cut off after {}", format_bytes(file.size())),
                {take_again()});
  }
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

Result<BlockFile> read_blocks(const File& file, uint32_t newest_version) {
  FileOffset position = 0;
  HR_TRY(start, read_next(file, position, kStartSize));
  const uint32_t version = Cursor(start, kSnapshotSignature.size()).u32();
  const uint32_t count = Cursor(start, kSnapshotSignature.size() + 4).u32();
  if (version > newest_version) {
    return fail(ErrorCode::UnsupportedVersion,
                fmt::format("the snapshot has format version {}, and this heaproot reads up to version {}", version,
                            newest_version),
                {{"Update heaproot.", ""}});
  }
  position = 0;
  HR_TRY(header, read_next(file, position, kStartSize + kEntrySize * count));
  HR_TRY(header_checksum, read_next(file, position, 8));
  if (Cursor(header_checksum).u64() != checksum(header)) return damaged_snapshot("its header's checksum is wrong");

  std::vector<PackedBlock> blocks;
  for (Cursor table(header, kStartSize); table.remaining() > 0;) {
    HR_TRY(bytes, read_next(file, position, table.u64()));
    const Bytes unpacked_size = table.u64();
    if (table.u64() != checksum(bytes) || unpacked_size / kBestRatio > bytes.size()) {
      return damaged_snapshot(fmt::format("the checksum of block {} is wrong", blocks.size()));
    }
    blocks.push_back({unpacked_size, std::move(bytes)});
  }
  return BlockFile{version, std::move(blocks)};
}

}  // namespace heaproot
