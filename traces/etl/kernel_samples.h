// Turns the kernel's CPU samples and context switches into samples of threads with whole stacks.
//
// A stack comes after its event, in up to two parts. The part in user mode comes only when the thread returns there,
// and then serves every sample that is waiting for it. A part may be a key, whose frames are logged later still.
#pragma once

#include <unordered_map>

#include "traces/etl/etl_records.h"
#include "traces/event.h"

namespace heaproot::traces {

class KernelSamples {
 public:
  explicit KernelSamples(EventSink& sink) : sink_(sink) {}

  static bool concerns(const EventType& type);
  /// The records of the whole file pass through here first.
  void learn(const EtlRecord& record, const Clock& clock);
  /// In time order.
  void add(const Event& event, const Clock& clock);
  void finish();

 private:
  struct Sample {
    Nanoseconds time = 0;
    uint32_t count = 0;
    bool is_running = false;
    uint8_t word = 8;
    /// Until a stack comes, the place of the instruction alone.
    std::string stack;
    bool has_stack = false;
  };
  struct Thread {
    uint32_t pid = 0;
    std::vector<Sample> waiting;
    std::optional<Nanoseconds> switched_out;
    /// Time off the processor that has not yet made up a sample.
    Nanoseconds blocked = 0;
  };

  void add_sample(uint32_t id, Sample sample);
  void add_switch(const Event& event);
  void add_stack(const Event& event, const Clock& clock);
  void pass_on(uint32_t id, Thread& thread, size_t count);

  EventSink& sink_;
  EventType type_{.provider = "Windows Kernel", .name = "Thread/Sample", .meaning = Meaning::ThreadSample};
  Nanoseconds interval_ = 1'000'000;
  std::unordered_map<uint32_t, Thread> threads_;
  /// By key and by the time at which the key was given up, after which it may stand for other frames.
  std::map<std::pair<uint64_t, Nanoseconds>, std::string> keyed_;
};

}  // namespace heaproot::traces
