// The containers of an .etl file: a run of buffers, each from one processor, and the records in them.
#pragma once

#include <optional>
#include <vector>

#include "base/cursor.h"
#include "base/file.h"
#include "traces/guid.h"

namespace heaproot::traces {

inline constexpr size_t kBufferHeaderSize = 72;

struct EtlBuffer {
  FileOffset offset = 0;
  /// Both with the header. `filled` is the size after unpacking.
  uint32_t stored = 0;
  uint32_t filled = 0;
  bool compressed = false;
};

/// Nothing unless a plausible header lies at `offset`.
std::optional<EtlBuffer> read_buffer_header(const File& file, FileOffset offset);

/// At most the first `most` bytes of the buffer's records, and fewer if it is cut off or damaged.
std::vector<uint8_t> read_buffer_records(const File& file, const EtlBuffer& buffer, size_t most = SIZE_MAX);

struct EtlRecord {
  enum class Kind : uint8_t {
    /// `id` is the hook: a group and a type.
    Kernel,
    /// `provider` is the task's GUID, and `opcode` the type.
    Classic,
    /// From a manifest or from TraceLogging.
    Modern,
    /// WPP's messages and the like, which need files that a trace does not hold.
    Opaque,
  };

  Kind kind = Kind::Opaque;
  uint8_t pointer_size = 8;
  uint64_t ticks = 0;
  uint32_t pid = 0;
  uint32_t thread = 0;
  Guid provider{};
  uint16_t id = 0;
  uint8_t version = 0;
  uint8_t opcode = 0;
  Guid activity{};
  ByteView payload;
  ByteView stack;
  uint8_t stack_word = 8;
  /// TraceLogging's descriptions of the event and of its provider.
  ByteView schema;
  ByteView traits;
};

/// Nothing at the end of the buffer. Damage ends it too, and fails the cursor.
std::optional<EtlRecord> read_record(Cursor& records);

/// The time of the record that `start` is the beginning of.
std::optional<uint64_t> peek_ticks(ByteView start);

}  // namespace heaproot::traces
