#include "traces/etl/etl_records.h"

#include "traces/etl/xpress.h"

namespace heaproot::traces {
namespace {

constexpr uint32_t kLargestBuffer = 16 * kMiB;

struct HeaderShape {
  EtlRecord::Kind kind = EtlRecord::Kind::Opaque;
  size_t size = 8;
  uint8_t pointer_size = 8;

  /// The kernel's shortest header has neither thread nor process.
  bool is_anonymous() const { return size == 16; }
};

/// The third byte of a record is the type of its header, and the fourth says that it is one.
std::optional<HeaderShape> shape_of_header(ByteView start) {
  using enum EtlRecord::Kind;
  constexpr uint8_t kEventMark = 0xC0;
  constexpr uint8_t kMessageMark = 0x90;
  if (start.size() < 8) return std::nullopt;
  if (start[3] == kMessageMark) return HeaderShape{};
  if (start[3] != kEventMark) return std::nullopt;
  switch (start[2]) {
    case 0x01: return HeaderShape{Kernel, 32, 4};
    case 0x02: return HeaderShape{Kernel, 32, 8};
    case 0x03: return HeaderShape{Kernel, 24, 4};
    case 0x04: return HeaderShape{Kernel, 24, 8};
    case 0x10: return HeaderShape{Kernel, 16, 4};
    case 0x11: return HeaderShape{Kernel, 16, 8};
    case 0x0A: return HeaderShape{Classic, 48, 4};
    case 0x14: return HeaderShape{Classic, 48, 8};
    case 0x0B: return HeaderShape{Classic, 72, 4};
    case 0x15: return HeaderShape{Classic, 72, 8};
    case 0x12: return HeaderShape{Modern, 80, 4};
    case 0x13: return HeaderShape{Modern, 80, 8};
    default: return HeaderShape{};
  }
}

void read_extended_data(Cursor& cursor, EtlRecord& record) {
  enum Item : uint8_t { Stack32 = 5, Stack64 = 6, EventSchema = 11, ProviderTraits = 12 };
  constexpr size_t kMatchIdSize = 8;
  for (bool more = true; more && cursor.ok();) {
    const uint16_t type = cursor.skip(2).u16();
    more = (cursor.u16() & 1) != 0;
    const ByteView data = cursor.take(cursor.u16());
    cursor.align(8);
    if (type == EventSchema) record.schema = data;
    if (type == ProviderTraits) record.traits = data;
    if ((type == Stack32 || type == Stack64) && data.size() >= kMatchIdSize) {
      record.stack = data.subspan(kMatchIdSize);
      record.stack_word = type == Stack32 ? 4 : 8;
    }
  }
}

void read_record_header(Cursor& cursor, const HeaderShape& shape, EtlRecord& record) {
  constexpr uint16_t kHasExtendedData = 1;
  if (!shape.is_anonymous()) {
    record.thread = cursor.seek(8).u32();
    record.pid = cursor.u32();
  }
  record.ticks = cursor.seek(shape.is_anonymous() ? 8 : 16).u64();
  if (shape.kind == EtlRecord::Kind::Kernel) {
    record.version = cursor.seek(0).u8();
    record.id = cursor.seek(6).u16();
  } else if (shape.kind == EtlRecord::Kind::Classic) {
    record.provider = cursor.read<Guid>();
    record.opcode = cursor.seek(4).u8();
    record.version = cursor.seek(6).u8();
  } else {
    record.provider = cursor.read<Guid>();
    record.id = cursor.u16();
    record.version = cursor.u8();
    record.opcode = cursor.seek(45).u8();
    record.activity = cursor.seek(64).read<Guid>();
    if ((cursor.seek(4).u16() & kHasExtendedData) != 0) return read_extended_data(cursor.seek(shape.size), record);
  }
  cursor.seek(shape.size);
}

}  // namespace

std::optional<EtlBuffer> read_buffer_header(const File& file, FileOffset offset) {
  constexpr uint16_t kCompressed = 0x40;
  std::array<uint8_t, kBufferHeaderSize> header{};
  Cursor cursor(ByteView(header).first(file.read(offset, header)));
  EtlBuffer buffer{.offset = offset, .stored = cursor.u32()};
  const uint32_t saved = cursor.u32();
  buffer.filled = cursor.seek(48).u32();
  if (buffer.filled == 0) buffer.filled = saved;
  buffer.compressed = (cursor.u16() & kCompressed) != 0;
  const bool plausible = cursor.seek(kBufferHeaderSize).ok() && buffer.stored >= kBufferHeaderSize &&
                         buffer.stored <= kLargestBuffer &&
                         buffer.filled <= (buffer.compressed ? kLargestBuffer : buffer.stored);
  buffer.filled = std::max<uint32_t>(buffer.filled, kBufferHeaderSize);
  return plausible ? std::optional(buffer) : std::nullopt;
}

std::vector<uint8_t> read_buffer_records(const File& file, const EtlBuffer& buffer, size_t most) {
  std::vector<uint8_t> records(std::min(buffer.filled - kBufferHeaderSize, most));
  if (!buffer.compressed) {
    records.resize(file.read(buffer.offset + kBufferHeaderSize, records));
    return records;
  }
  // No byte takes more than 4 to encode.
  std::vector<uint8_t> packed(std::min(buffer.stored - kBufferHeaderSize, 4 * records.size() + 16));
  packed.resize(file.read(buffer.offset + kBufferHeaderSize, packed));
  records.resize(unpack_xpress(packed, records));
  return records;
}

std::optional<EtlRecord> read_record(Cursor& records) {
  const ByteView rest = Cursor(records).take(records.remaining());
  const uint32_t marker = Cursor(rest).u32();
  if (rest.empty() || marker == UINT32_MAX) return std::nullopt;
  const std::optional<HeaderShape> shape = shape_of_header(rest);
  const uint16_t size = Cursor(rest, shape && shape->kind == EtlRecord::Kind::Kernel ? 4 : 0).u16();
  if (!shape || size < shape->size) records.invalidate();
  Cursor cursor(records.take(size));
  if (!records.ok()) return std::nullopt;
  records.align(8);

  EtlRecord record{.kind = shape->kind, .pointer_size = shape->pointer_size};
  if (record.kind == EtlRecord::Kind::Opaque) return record;
  read_record_header(cursor, *shape, record);
  record.payload = cursor.take(cursor.remaining());
  if (cursor.ok()) return record;
  records.invalidate();
  return std::nullopt;
}

std::optional<uint64_t> peek_ticks(ByteView start) {
  const std::optional<HeaderShape> shape = shape_of_header(start);
  if (!shape || shape->kind == EtlRecord::Kind::Opaque) return std::nullopt;
  return Cursor(start, shape->is_anonymous() ? 8 : 16).u64();
}

}  // namespace heaproot::traces
