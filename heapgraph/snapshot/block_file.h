// The container of a snapshot: a version, then blocks that are each compressed and checksummed, so that threads can
// share the work.
#pragma once

#include <vector>

#include "base/file.h"

namespace heaproot {

struct PackedBlock {
  Bytes unpacked_size = 0;
  std::vector<uint8_t> bytes;

  static PackedBlock pack(ByteView content);
  /// Into `content`, whose memory is reused.
  bool unpack(std::vector<uint8_t>& content) const;
};

std::vector<uint8_t> join_blocks(uint32_t version, const std::vector<PackedBlock>& blocks);

struct BlockFile {
  uint32_t version = 0;
  std::vector<PackedBlock> blocks;
};

/// Fails with `UnsupportedVersion`, `Truncated` or `Corrupt`. The container begins at `start`.
Result<BlockFile> read_blocks(const File& file, uint32_t newest_version, FileOffset start = 0);

/// For reading only some blocks. Both calls fail in the same ways.
struct BlockTable {
  struct Entry {
    FileOffset offset = 0;
    Bytes size = 0;
    Bytes unpacked_size = 0;
    uint64_t checksum = 0;
  };

  static Result<BlockTable> read(const File& file, uint32_t newest_version, FileOffset start);
  Result<PackedBlock> read_block(const File& file, size_t index) const;

  uint32_t version = 0;
  std::vector<Entry> entries;
  /// Of the last block. All lie within the file.
  FileOffset end = 0;
};

/// `what` completes "the snapshot is damaged: ".
tl::unexpected<Error> damaged_snapshot(std::string_view what);

}  // namespace heaproot
