#include "traces/nettrace/block_decoder.h"

#include <charconv>

#include "traces/encoding.h"
#include "traces/nettrace/event_metadata.h"

namespace heaproot::traces {

BlockDecoder::BlockDecoder(EventSink& sink, bool is_version_6)
    : sink_(sink),
      is_version_6_(is_version_6),
      needs_(sink.needs()),
      facts_{.format = "nettrace"},
      queue_([&sink](StoredEvent& stored) { sink.on_event(stored.event()); }) {}

void BlockDecoder::decode(BlockKind kind, ByteView block, bool cut_off) {
  if (has_header_ == (kind == BlockKind::Trace)) return;
  Cursor cursor(block);
  switch (kind) {
    case BlockKind::Trace: read_header(cursor); break;
    case BlockKind::Events: read_rows(cursor, kind); break;
    case BlockKind::Metadata: is_version_6_ ? read_metadata_rows(cursor) : read_rows(cursor, kind); break;
    case BlockKind::SequencePoint: read_sequence_point(cursor); break;
    case BlockKind::Stacks: read_stacks(cursor); break;
    case BlockKind::Threads: read_threads(cursor); break;
    case BlockKind::RemovedThreads: read_removed_threads(cursor); break;
    case BlockKind::LabelLists: read_label_lists(cursor); break;
    default: break;  // Later versions may add kinds.
  }
  if (!cursor.ok() && !cut_off) ++facts_.damaged_blocks;
}

TraceFacts BlockDecoder::finish() {
  queue_.deliver_all();
  return facts_;
}

void BlockDecoder::read_header(Cursor& cursor) {
  facts_.start_time = read_system_time(cursor);
  clock_.start = cursor.u64();
  const uint64_t frequency = cursor.u64();
  const uint32_t pointer_size = cursor.u32();
  if (!is_version_6_) pid_ = cursor.u32();
  for (uint32_t pairs = is_version_6_ ? cursor.u32() : 0; pairs > 0 && cursor.ok(); --pairs) {
    const std::string_view key = read_counted_text(cursor);
    const std::string_view value = read_counted_text(cursor);
    if (key == "ProcessId") std::from_chars(value.data(), value.data() + value.size(), pid_);
  }
  has_header_ = cursor.ok() && frequency > 0 && (pointer_size == 4 || pointer_size == 8);
  if (has_header_) clock_.nanoseconds_per_tick = 1e9 / static_cast<double>(frequency);
  pointer_size_ = static_cast<uint8_t>(pointer_size);
}

void BlockDecoder::read_plain_row(Cursor& cursor, Row& row) const {
  const uint32_t type = cursor.skip(4).u32();
  row.type = type & INT32_MAX;
  row.sorted = type != row.type;
  row.sequence = cursor.u32();
  row.thread = cursor.u64();
  row.capture_thread = cursor.u64();
  row.stack = cursor.skip(4).u32();
  row.ticks = cursor.u64();
  if (is_version_6_) {
    row.labels = cursor.u32();
  } else {
    row.activity = cursor.read<Guid>();
    cursor.skip(sizeof(Guid));
  }
  row.payload_size = cursor.u32();
}

void BlockDecoder::read_compressed_row(Cursor& cursor, Row& row) const {
  const auto varint32 = [&] { return static_cast<uint32_t>(read_varint(cursor)); };
  const uint8_t present = cursor.u8();
  if ((present & 1) != 0) row.type = varint32();
  if ((present & 2) != 0) {
    row.sequence += varint32();
    row.capture_thread = read_varint(cursor);
    varint32();  // The processor.
  }
  ++row.sequence;
  if ((present & 4) != 0) row.thread = read_varint(cursor);
  if ((present & 8) != 0) row.stack = varint32();
  row.ticks += read_varint(cursor);
  if ((present & 16) != 0 && is_version_6_) row.labels = varint32();
  if ((present & 16) != 0 && !is_version_6_) row.activity = cursor.read<Guid>();
  if ((present & 32) != 0 && !is_version_6_) cursor.skip(sizeof(Guid));  // The related activity.
  row.sorted = (present & 64) != 0;
  if ((present & 128) != 0) row.payload_size = varint32();
}

void BlockDecoder::read_rows(Cursor& cursor, BlockKind kind) {
  const uint16_t header_size = cursor.u16();
  const bool compressed = (cursor.u16() & 1) != 0;
  cursor.seek(header_size);
  Row row;
  bool all_understood = true;
  while (cursor.remaining() > 0) {
    compressed ? read_compressed_row(cursor, row) : read_plain_row(cursor, row);
    const ByteView payload = cursor.take(row.payload_size);
    if (!cursor.ok()) return;
    if (!compressed && !is_version_6_) cursor.align(4);
    const bool understood = kind == BlockKind::Metadata ? add_type(payload) : add_event(row, payload);
    all_understood = all_understood && understood;
  }
  if (!all_understood) cursor.invalidate();
}

void BlockDecoder::read_metadata_rows(Cursor& cursor) {
  cursor.skip(cursor.u16());
  while (cursor.remaining() > 0) {
    if (!add_type(cursor.take(cursor.u16()))) cursor.invalidate();
  }
}

bool BlockDecoder::add_type(ByteView description) {
  std::optional<EventMetadata> metadata = read_event_metadata(description, is_version_6_);
  if (!metadata) return false;
  types_[metadata->number] = {&keep(std::move(metadata->type)), std::string(is_version_6_ ? as_text(description) : "")};
  return true;
}

const EventType& BlockDecoder::keep(EventType type) {
  EventType& kept = all_types_.emplace_back(std::move(type));
  kept.wanted = sink_.wants(kept);
  return kept;
}

const EventType& BlockDecoder::type_of(DescribedType& described, uint32_t labels) {
  constexpr size_t kMostVariants = 64;
  const auto overrides = overrides_.empty() ? overrides_.end() : overrides_.find(labels);
  if (overrides == overrides_.end()) return *described.type;
  if (const auto known = described.variants.find(overrides->second); known != described.variants.end())
    return *known->second;
  if (described.variants.size() == kMostVariants) return *described.type;
  std::optional<EventMetadata> metadata = read_event_metadata(as_bytes(described.description), true, overrides->second);
  return *(described.variants[overrides->second] = metadata ? &keep(std::move(metadata->type)) : described.type);
}

void BlockDecoder::advance(uint64_t capture_thread, uint32_t sequence, bool is_event) {
  uint32_t& last = sequences_[capture_thread];
  // Numbers wrap around. They go back when a new thread gets the id of an old one.
  const auto skipped = static_cast<int32_t>(sequence - last - (is_event ? 1 : 0));
  if (skipped > 0) facts_.lost_events += skipped;
  if (is_event || skipped > 0) last = sequence;
}

bool BlockDecoder::add_event(const Row& row, ByteView payload) {
  advance(row.capture_thread, row.sequence, true);
  const auto known = types_.find(row.type);
  if (known == types_.end()) return false;
  const EventType& type = type_of(known->second, row.labels);
  const Nanoseconds time = clock_.time_of(row.ticks);
  ++facts_.events;
  facts_.duration = std::max(facts_.duration, time);
  if (row.sorted) queue_.deliver_until(time);
  if (!type.wanted && type.meaning != Meaning::ProcessInfo) return true;

  Event event{&type, time, pid_, pointer_size_, row.thread, row.activity, payload, {}, pointer_size_};
  if (is_version_6_) {
    const Thread& thread = threads_[row.thread];
    if (thread.pid != 0) event.pid = thread.pid;
    event.thread = thread.id;
    if (const auto activity = activities_.find(row.labels); activity != activities_.end())
      event.activity = activity->second;
  }
  if (type.meaning == Meaning::ProcessInfo) {
    Cursor command_line(payload);
    facts_.process_names[event.pid] = program_of(read_utf16(command_line));
  }
  if (!type.wanted) return true;
  if (const auto stack = stacks_.find(row.stack); stack != stacks_.end()) event.stack = as_bytes(stack->second);
  const bool needs_order = needs_.time_order && (needs_.ticks_in_order || type.meaning != Meaning::AllocationTick);
  (row.sorted || !needs_order) ? sink_.on_event(event) : queue_.push(event);
  return true;
}

void BlockDecoder::read_stacks(Cursor& cursor) {
  uint32_t id = cursor.u32();
  for (uint32_t count = cursor.u32(); count > 0 && cursor.ok(); --count)
    stacks_[id++] = as_text(cursor.take(cursor.u32()));
}

void BlockDecoder::read_sequence_point(Cursor& cursor) {
  constexpr uint32_t kForgetThreads = 1;
  cursor.skip(8);
  const uint32_t flags = is_version_6_ ? cursor.u32() : 0;
  for (uint32_t count = cursor.u32(); count > 0 && cursor.ok(); --count) {
    const uint64_t thread = is_version_6_ ? read_varint(cursor) : cursor.u64();
    const uint64_t sequence = is_version_6_ ? read_varint(cursor) : cursor.u32();
    if (cursor.ok()) advance(thread, static_cast<uint32_t>(sequence), false);
  }
  queue_.deliver_all();
  stacks_.clear();
  activities_.clear();
  overrides_.clear();
  if ((flags & kForgetThreads) != 0) {
    threads_.clear();
    sequences_.clear();
  }
}

void BlockDecoder::read_threads(Cursor& cursor) {
  enum Detail : uint8_t { Name = 1, ProcessId, ThreadId, KeyValue };
  while (cursor.remaining() > 0) {
    Cursor row(cursor.take(cursor.u16()));
    Thread& thread = threads_[read_varint(row)] = {};
    while (row.remaining() > 0) {
      switch (row.u8()) {
        case ProcessId: thread.pid = static_cast<uint32_t>(read_varint(row)); break;
        case ThreadId: thread.id = read_varint(row); break;
        case KeyValue: read_counted_text(row); [[fallthrough]];
        case Name: read_counted_text(row); break;
        default: row.invalidate();
      }
    }
  }
}

void BlockDecoder::read_removed_threads(Cursor& cursor) {
  while (cursor.remaining() > 0) {
    const uint64_t thread = read_varint(cursor);
    advance(thread, static_cast<uint32_t>(read_varint(cursor)), false);
    sequences_.erase(thread);
    threads_.erase(thread);
  }
}

void BlockDecoder::read_label_lists(Cursor& cursor) {
  enum Label : uint8_t { Activity = 1, Related, TraceId, SpanId, Text, Number, OpcodeOf, Keywords, Level, Version };
  uint32_t list = cursor.u32();
  for (uint32_t count = cursor.u32(); count > 0 && cursor.ok();) {
    const uint8_t kind = cursor.u8();
    switch (kind & 0x7F) {
      case Activity: activities_[list] = cursor.read<Guid>(); break;
      case Related:
      case TraceId: cursor.skip(16); break;
      case SpanId:
      case Keywords: cursor.skip(8); break;
      case Text: cursor.skip(read_varint(cursor)).skip(read_varint(cursor)); break;
      case Number: read_varint(cursor.skip(read_varint(cursor))); break;
      case OpcodeOf: overrides_[list].opcode = cursor.u8(); break;
      case Version: overrides_[list].version = cursor.u8(); break;
      case Level: cursor.skip(1); break;
      default: cursor.invalidate();
    }
    if (kind < 0x80) continue;
    ++list;
    --count;
  }
}

}  // namespace heaproot::traces
