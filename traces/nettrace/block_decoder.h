// Turns the blocks of a .nettrace into events, and keeps the tables that they refer to.
#pragma once

#include <deque>
#include <unordered_map>

#include "base/cursor.h"
#include "traces/event_queue.h"
#include "traces/nettrace/event_metadata.h"

namespace heaproot::traces {

/// The values are those of version 6 of the format.
enum class BlockKind : uint8_t {
  End,
  Trace,
  Events,
  Metadata,
  SequencePoint,
  Stacks,
  Threads,
  RemovedThreads,
  LabelLists,
  Unknown,
};

class BlockDecoder {
 public:
  BlockDecoder(EventSink& sink, bool is_version_6);

  /// A damaged block gives the events before the damage. It is counted as damaged unless it is only `cut_off`.
  void decode(BlockKind kind, ByteView block, bool cut_off);
  bool has_header() const { return has_header_; }
  /// Delivers the events that still wait.
  TraceFacts finish();

 private:
  /// An event's header. In a compressed block each repeats most of the one before.
  struct Row {
    uint32_t type = 0;
    uint32_t sequence = 0;
    uint64_t capture_thread = 0;
    uint64_t thread = 0;
    uint32_t stack = 0;
    uint32_t labels = 0;
    uint64_t ticks = 0;
    Guid activity{};
    /// No later row has an earlier time.
    bool sorted = false;
    uint32_t payload_size = 0;
  };
  struct Thread {
    uint32_t pid = 0;
    uint64_t id = 0;
  };
  struct DescribedType {
    const EventType* type = nullptr;
    /// In version 6: its metadata, and the types that labels have made of that.
    std::string description;
    std::map<TypeOverrides, const EventType*> variants;
  };

  void read_header(Cursor& cursor);
  void read_rows(Cursor& cursor, BlockKind kind);
  void read_plain_row(Cursor& cursor, Row& row) const;
  void read_compressed_row(Cursor& cursor, Row& row) const;
  void read_metadata_rows(Cursor& cursor);
  void read_stacks(Cursor& cursor);
  void read_sequence_point(Cursor& cursor);
  void read_threads(Cursor& cursor);
  void read_removed_threads(Cursor& cursor);
  void read_label_lists(Cursor& cursor);

  bool add_type(ByteView description);
  const EventType& keep(EventType type);
  const EventType& type_of(DescribedType& described, uint32_t labels);
  bool add_event(const Row& row, ByteView payload);
  /// Counts the events between a thread's last number and `sequence` as lost.
  void advance(uint64_t capture_thread, uint32_t sequence, bool is_event);

  EventSink& sink_;
  bool is_version_6_;
  EventSink::Needs needs_;
  bool has_header_ = false;
  Clock clock_;
  uint32_t pid_ = 0;
  uint8_t pointer_size_ = 8;
  TraceFacts facts_;
  EventQueue queue_;

  std::deque<EventType> all_types_;
  std::unordered_map<uint32_t, DescribedType> types_;
  std::unordered_map<uint64_t, uint32_t> sequences_;
  std::unordered_map<uint64_t, Thread> threads_;
  // These three last until the next sequence point.
  std::unordered_map<uint32_t, std::string> stacks_;
  std::unordered_map<uint32_t, Guid> activities_;
  std::unordered_map<uint32_t, TypeOverrides> overrides_;
};

}  // namespace heaproot::traces
