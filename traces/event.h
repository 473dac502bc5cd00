// The one model of events, whether they come from EventPipe or from ETW. Readers push them into a sink.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "traces/guid.h"

namespace heaproot::traces {

enum class FieldType : uint8_t {
  Bool8,
  Bool32,
  Int8,
  Int16,
  Int32,
  Int64,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  VarInt,
  VarUInt,
  Pointer,
  /// A number as wide as a pointer.
  Size,
  Float,
  Double,
  GuidValue,
  FileTime,
  SystemTime,
  /// Ended by a NUL.
  Utf16,
  Utf8,
  /// After a 16-bit count of bytes.
  CountedUtf16,
  CountedUtf8,
  /// An array of these is one string.
  Char16,
  Char8,
  /// An array of these is one string of hex digits.
  RawByte,
  Struct,
  Array,
  /// Its size is not known, so decoding ends here.
  Unknown,
};

/// Where an array's length comes from.
/// For the last two, the field says where in the payload the elements lie: after itself, or from the start.
enum class Extent : uint8_t { Fixed, Prefixed, EarlierField, Relative, Absolute };

/// A schema lists its fields in preorder: a struct is followed by its members, and an array by its element.
struct Field {
  std::string name;
  FieldType type = FieldType::Unknown;
  /// How many of the following fields lie beneath this one.
  uint32_t descendants = 0;
  Extent extent = Extent::Prefixed;
  /// The fixed length, or the position of the field that holds it.
  uint32_t length = 0;
  bool hex = false;
  /// Names for the values from 0 on.
  std::span<const std::string_view> labels;
};
using Schema = std::vector<Field>;

/// What an event means to the analyses.
enum class Meaning : uint8_t {
  Other,
  GcStart,
  GcStop,
  GcHeapStats,
  GcPerHeapHistory,
  SuspendStart,
  SuspendStop,
  RestartStop,
  AllocationTick,
  AllocationSampled,
  JitStart,
  MethodLoad,
  MethodUnload,
  MethodRundown,
  ThreadSample,
  /// ETW logs the stack of a runtime event as an event of its own. The reader joins the two.
  StackWalk,
  /// A native module in an ETW trace.
  Image,
  /// The readers take the names of processes from these.
  ProcessInfo,
  GenerationRange,
  SurvivingRanges,
  MovedRanges,
  ExceptionThrown,
  ContentionStart,
  ContentionStop,
  WaitStart,
  WaitStop,
  /// A worker of the thread pool has started or stopped.
  WorkerCount,
  PoolAdjustment,
};

enum class Opcode : uint8_t { Other, Start, Stop };

struct EventType {
  std::string provider;
  /// As PerfView shows it: "GC/Start".
  std::string name;
  uint32_t id = 0;
  uint32_t version = 0;
  Opcode opcode = Opcode::Other;
  Meaning meaning = Meaning::Other;
  /// Whether `fields` are those of the newest version, of which a payload may hold only the first few.
  bool built_in = false;
  Schema fields;
  /// The sink's answer to `wants`, which the reader keeps here.
  bool wanted = false;

  /// Sets `name` and `opcode` from a name such as "RequestStart" and ETW's number for the opcode.
  void set_name(std::string_view task, uint8_t opcode_number);
};

/// Since the trace began.
using Nanoseconds = int64_t;
inline double to_ms(Nanoseconds time) { return static_cast<double>(time) / 1e6; }
inline double to_seconds(Nanoseconds time) { return to_ms(time) / 1000; }

/// Turns a trace's ticks into times. Absurd ones are clamped, so that differences cannot overflow.
struct Clock {
  uint64_t start = 0;
  double nanoseconds_per_tick = 1;

  Nanoseconds time_of(uint64_t ticks) const;
};

/// Its views last until the sink returns, and its type until the reader does.
struct Event {
  const EventType* type = nullptr;
  Nanoseconds time = 0;
  uint32_t pid = 0;
  uint8_t pointer_size = 8;
  uint64_t thread = 0;
  Guid activity{};
  ByteView payload;
  /// Return addresses of `stack_word` bytes each, innermost first.
  ByteView stack;
  uint8_t stack_word = 8;
};

class EventSink {
 public:
  struct Needs {
    bool time_order = true;
    /// Whether allocation ticks must be in time order too. They can be most of a trace, and adding them up needs no
    /// order.
    bool ticks_in_order = true;
    /// The schemas that an ETW trace carries for other providers. They cost a pass over the file.
    bool foreign_schemas = false;
    /// The kernel's samples and context switches in an ETW trace, as events of Meaning::ThreadSample. Another pass.
    bool kernel_samples = false;
  };

  EventSink() = default;
  EventSink(const EventSink&) = delete;
  EventSink& operator=(const EventSink&) = delete;
  virtual ~EventSink() = default;

  virtual Needs needs() const { return {}; }
  /// Asked once for each type. Events that are not wanted cost next to nothing.
  virtual bool wants(const EventType& type) = 0;
  virtual void on_event(const Event& event) = 0;
};

struct TraceFacts {
  /// "nettrace" or "etl".
  std::string format;
  /// In ISO 8601.
  std::string start_time;
  /// From the start of the trace to its last event.
  Nanoseconds duration = 0;
  /// All events, whether the sink wanted them or not.
  uint64_t events = 0;
  uint64_t lost_events = 0;
  uint64_t lost_buffers = 0;
  uint64_t damaged_blocks = 0;
  bool cut_off = false;
  /// By process id, as far as the trace tells.
  std::map<uint32_t, std::string> process_names;

  Warnings warnings() const;
};

}  // namespace heaproot::traces
