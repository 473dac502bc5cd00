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

/// Fails with `UnsupportedVersion`, `Truncated` or `Corrupt`.
Result<BlockFile> read_blocks(const File& file, uint32_t newest_version);

/// `what` completes "the snapshot is damaged: ".
tl::unexpected<Error> damaged_snapshot(std::string_view what);

}  // namespace heaproot
