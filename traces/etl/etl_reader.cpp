#include "traces/etl/etl_reader.h"

#include <algorithm>

#include "traces/encoding.h"
#include "traces/etl/etl_types.h"
#include "traces/etl/kernel_samples.h"
#include "traces/etl/stack_joiner.h"

namespace heaproot::traces {
namespace {

/// A thread reads the clock before it reserves space in a buffer, so a record can be older than the buffer's first.
/// This allows for a thread that is preempted in between.
constexpr Nanoseconds kLongestRecordDelay = 100'000'000;

/// An extension of the file's header, which TraceEvent does not list as an event either.
constexpr uint16_t kPartitionRecord = 0x50;

class EtlReader {
 public:
  EtlReader(const File& file, EventSink& sink, const Work& work)
      : file_(file),
        work_(work),
        needs_schemas_(sink.needs().foreign_schemas),
        types_(sink),
        joiner_(sink),
        queue_([this](StoredEvent& stored) {
          if (kernel_ && KernelSamples::concerns(*stored.event().type)) kernel_->add(stored.event(), clock_);
          joiner_.add(std::move(stored));
        }) {
    if (sink.needs().kernel_samples) kernel_.emplace(sink);
  }

  Result<TraceFacts> read() {
    HR_CHECK(read_log_header());
    HR_CHECK(index_buffers());
    if (needs_schemas_ || kernel_) look_ahead();
    // Neither a circular file nor the buffers of different processors are in time order.
    std::ranges::stable_sort(buffers_, {}, &TimedBuffer::first_time);
    for (size_t index = 0; index < buffers_.size(); ++index) {
      work_.report("Reading events", static_cast<double>(index) / static_cast<double>(buffers_.size()));
      queue_.deliver_until(buffers_[index].first_time - kLongestRecordDelay);
      read_buffer(buffers_[index].buffer);
    }
    queue_.deliver_all();
    joiner_.finish();
    if (kernel_) kernel_->finish();
    return facts_;
  }

 private:
  struct TimedBuffer {
    EtlBuffer buffer;
    Nanoseconds first_time;
  };

  /// The first record is a TRACE_LOGFILE_HEADER.
  Status read_log_header() {
    enum ClockType : uint8_t { SystemTime = 2, ProcessorCycles = 3 };
    constexpr uint32_t kCircularMode = 2;
    constexpr size_t kTimeZoneSize = 176;
    const std::optional<EtlBuffer> first = read_buffer_header(file_, 0);
    const std::vector<uint8_t> bytes = first ? read_buffer_records(file_, *first) : std::vector<uint8_t>();
    Cursor records(bytes);
    const EtlRecord record = read_record(records).value_or(EtlRecord());
    Cursor cursor(record.payload);
    buffer_size_ = cursor.u32();
    facts_.cut_off = cursor.seek(16).u64() == 0;  // The end time is set when the session stops.
    const Bytes largest_file = cursor.seek(28).u32() * kMiB;
    const bool has_wrapped = (cursor.u32() & kCircularMode) != 0 && file_.size() + buffer_size_ >= largest_file;
    buffers_expected_ = cursor.u32();
    if (has_wrapped) buffers_expected_ = 0;
    facts_.lost_events = cursor.seek(48).u32();
    const uint32_t megahertz = cursor.u32();
    uint64_t frequency = cursor.skip(2 * record.pointer_size + kTimeZoneSize + 8).u64();
    facts_.start_time = format_file_time(cursor.u64());
    const uint32_t clock_type = cursor.u32();
    facts_.lost_buffers = cursor.u32();
    if (clock_type == SystemTime) frequency = 10'000'000;
    if (clock_type == ProcessorCycles) frequency = megahertz * uint64_t{1'000'000};
    if (!cursor.ok() || frequency == 0) {
      return fail(first && first->stored > file_.size() ? ErrorCode::Truncated : ErrorCode::Corrupt,
                  "the trace's header is cut off or damaged",
                  {{"Copy the file again from where it was made, in binary mode.", ""}});
    }
    clock_ = {record.ticks, 1e9 / static_cast<double>(frequency)};
    return {};
  }

  /// The state of the first buffer is the format of the compressed ones, by RtlCompressBuffer's numbers.
  Status check_compression() const {
    constexpr uint16_t kLznt1 = 2;
    constexpr uint16_t kXpressHuffman = 4;
    std::array<uint8_t, 2> state{};
    file_.read(44, state);
    if (const uint16_t format = Cursor(state).u16(); format != kLznt1 && format != kXpressHuffman) return {};
    return fail(ErrorCode::UnsupportedVersion,
                "the buffers are compressed with LZNT1 or Huffman codes, not plain Xpress",
                {{"Rewrite the trace on Windows without compression.", "xperf -merge IN.etl OUT.etl"}});
  }

  Status index_buffers() {
    constexpr size_t kLongestTimedPrefix = 24;
    bool any_compressed = false;
    for (FileOffset offset = 0; offset < file_.size();) {
      const std::optional<EtlBuffer> buffer = read_buffer_header(file_, offset);
      if (!buffer) {
        // A file of a fixed size ends in unused buffers. Uncompressed ones all have one size, so the rest can be found.
        if ((buffers_expected_ == 0 || buffers_.size() < buffers_expected_) &&
            offset + kBufferHeaderSize <= file_.size())
          ++facts_.damaged_blocks;
        if (any_compressed || buffer_size_ < kKiB) break;
        offset += buffer_size_;
        continue;
      }
      any_compressed = any_compressed || buffer->compressed;
      const std::optional<uint64_t> ticks = peek_ticks(read_buffer_records(file_, *buffer, kLongestTimedPrefix));
      buffers_.push_back({*buffer, ticks ? clock_.time_of(*ticks) : 0});
      offset += buffer->stored;
      if (offset > file_.size()) facts_.cut_off = true;
    }
    if (buffers_.size() + facts_.damaged_blocks < buffers_expected_) facts_.cut_off = true;
    return any_compressed ? check_compression() : Status();
  }

  void look_ahead() {
    for (size_t index = 0; index < buffers_.size(); ++index) {
      work_.report("Looking through the trace", static_cast<double>(index) / static_cast<double>(buffers_.size()));
      const std::vector<uint8_t> bytes = read_buffer_records(file_, buffers_[index].buffer);
      for (Cursor records(bytes); const std::optional<EtlRecord> record = read_record(records);) {
        if (needs_schemas_) types_.learn(*record);
        if (kernel_) kernel_->learn(*record, clock_);
      }
    }
  }

  void read_buffer(const EtlBuffer& buffer) {
    const std::vector<uint8_t> bytes = read_buffer_records(file_, buffer);
    Cursor records(bytes);
    while (const std::optional<EtlRecord> record = read_record(records)) {
      const bool is_header = record->kind == EtlRecord::Kind::Kernel && record->id == kPartitionRecord;
      if (record->kind != EtlRecord::Kind::Opaque && !is_header) add_record(*record);
    }
    const bool whole = records.ok() && bytes.size() + kBufferHeaderSize == buffer.filled;
    if (!whole && buffer.offset + buffer.stored <= file_.size()) ++facts_.damaged_blocks;
  }

  void add_record(const EtlRecord& record) {
    const EventType& type = types_.type_of(record);
    Event event{&type,
                clock_.time_of(record.ticks),
                record.pid,
                record.pointer_size,
                record.thread,
                record.activity,
                record.payload,
                record.stack,
                record.stack_word};
    ++facts_.events;
    facts_.duration = std::max(facts_.duration, event.time);
    // The kernel logs these on behalf of the process that they name.
    if (type.meaning == Meaning::Image) event.pid = Cursor(event.payload, 2 * event.pointer_size).u32();
    if (type.meaning == Meaning::ProcessInfo) name_process(event);
    if (type.wanted || StackJoiner::concerns(type) || (kernel_ && KernelSamples::concerns(type))) queue_.push(event);
  }

  void name_process(Event& event) {
    Cursor cursor(event.payload, event.pointer_size);
    event.pid = cursor.u32();
    cursor.skip(12 + event.pointer_size + (event.type->version >= 4 ? 4 : 0));
    // The user: 4 bytes of zeros, or a TOKEN_USER and its SID.
    if (cursor.u32() != 0) {
      const size_t sub_authorities = cursor.skip(2 * event.pointer_size - 4 + 1).u8();
      cursor.skip(6 + 4 * sub_authorities);
    }
    const std::string_view image = cursor.c_string();
    if (!cursor.ok()) return;
    const std::string name = program_of('"' + std::string(image) + '"');
    facts_.process_names[event.pid] = name == "dotnet" ? program_of(read_utf16(cursor)) : name;
  }

  const File& file_;
  const Work& work_;
  bool needs_schemas_;
  EtlTypes types_;
  StackJoiner joiner_;
  std::optional<KernelSamples> kernel_;
  EventQueue queue_;
  TraceFacts facts_{.format = "etl"};
  Clock clock_;
  uint32_t buffer_size_ = 0;
  uint32_t buffers_expected_ = 0;
  std::vector<TimedBuffer> buffers_;
};

}  // namespace

bool is_etl(ByteView first_bytes) {
  Cursor cursor(first_bytes, kBufferHeaderSize);
  const uint32_t marker = cursor.u32();
  const uint16_t hook = cursor.skip(2).u16();
  return cursor.ok() && (marker >> 8 == 0xC00100 || marker >> 8 == 0xC00200) && hook == 0 &&
         Cursor(first_bytes).u32() % 8 == 0;
}

Result<TraceFacts> read_etl(const File& file, EventSink& sink, const Work& work) {
  return EtlReader(file, sink, work).read();
}

}  // namespace heaproot::traces
