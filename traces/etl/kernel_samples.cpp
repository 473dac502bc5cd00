#include "traces/etl/kernel_samples.h"

#include <algorithm>

#include "traces/thread_samples.h"

namespace heaproot::traces {
namespace {

enum Hook : uint16_t {
  ThreadStart = 0x0501,
  ThreadRundownEnd = 0x0504,
  ContextSwitch = 0x0524,
  CpuSample = 0x0F2E,
  SamplingStart = 0x0F49,
  WholeStack = 0x1820,
  KeyDeleted = 0x1823,
  KeyRundown = 0x1824,
  KernelKey = 0x1825,
  UserKey = 0x1826,
};

/// The threads of the system itself never return to user mode.
constexpr size_t kMostSamplesWaiting = 256;

}  // namespace

bool KernelSamples::concerns(const EventType& type) {
  constexpr std::array kHooks = {ThreadStart, ContextSwitch, CpuSample, WholeStack, KernelKey, UserKey};
  return std::ranges::count(kHooks, type.id) > 0 && type.provider == "Windows Kernel";
}

void KernelSamples::learn(const EtlRecord& record, const Clock& clock) {
  if (record.kind != EtlRecord::Kind::Kernel) return;
  Cursor cursor(record.payload);
  if (record.id == KeyDeleted || record.id == KeyRundown) {
    const uint64_t key = cursor.sized(record.pointer_size);
    keyed_[{key, clock.time_of(record.ticks)}] = as_text(cursor.take(cursor.remaining()));
  } else if (record.id >= ThreadStart && record.id <= ThreadRundownEnd) {
    const uint32_t pid = cursor.u32();
    threads_.try_emplace(cursor.u32(), Thread{pid});
  } else if (record.id == SamplingStart && cursor.u32() == 0) {
    if (const uint32_t interval = cursor.u32(); interval > 0) interval_ = Nanoseconds{interval} * 100;
  }
}

void KernelSamples::add(const Event& event, const Clock& clock) {
  Cursor cursor(event.payload);
  if (event.type->id == CpuSample) {
    const std::string place(as_text(cursor.take(event.pointer_size)));
    constexpr uint8_t kInInterrupt = 3;
    // Thread 0 is the idle loop, but a processor that serves an interrupt there is at work.
    if (const uint32_t id = cursor.u32(); id != 0 || (cursor.skip(2).u8() & kInInterrupt) != 0)
      add_sample(id, {event.time, 1, true, event.pointer_size, place});
  } else if (event.type->id == ThreadStart) {
    const uint32_t pid = cursor.u32();
    const uint32_t id = cursor.u32();
    Thread& thread = threads_[id];
    pass_on(id, thread, thread.waiting.size());
    thread = {pid};
  } else if (event.type->id == ContextSwitch) {
    add_switch(event);
  } else {
    add_stack(event, clock);
  }
}

void KernelSamples::add_sample(uint32_t id, Sample sample) {
  Thread& thread = threads_[id];
  if (thread.waiting.size() == kMostSamplesWaiting) pass_on(id, thread, kMostSamplesWaiting / 2);
  thread.waiting.push_back(std::move(sample));
}

/// The stack of a switch is that of the thread that comes in, and so says where it has been waiting.
void KernelSamples::add_switch(const Event& event) {
  Cursor cursor(event.payload);
  const uint32_t id = cursor.u32();
  threads_[cursor.u32()].switched_out = event.time;
  Thread& thread = threads_[id];
  if (const auto since = std::exchange(thread.switched_out, std::nullopt)) thread.blocked += event.time - *since;
  if (id == 0 || thread.blocked < interval_) return;
  const auto count = static_cast<uint32_t>(std::min<Nanoseconds>(thread.blocked / interval_, UINT32_MAX));
  thread.blocked %= interval_;
  add_sample(id, {event.time, count, false, event.pointer_size});
}

void KernelSamples::add_stack(const Event& event, const Clock& clock) {
  Cursor cursor(event.payload);
  const Nanoseconds time = clock.time_of(cursor.u64());
  const uint32_t id = cursor.skip(4).u32();
  std::string_view frames;
  if (event.type->id == WholeStack) {
    frames = as_text(cursor.take(cursor.remaining()));
  } else {
    const uint64_t key = cursor.sized(event.pointer_size);
    const auto found = keyed_.lower_bound({key, event.time});
    if (found != keyed_.end() && found->first.first == key) frames = found->second;
  }
  frames.remove_suffix(frames.size() % event.pointer_size);
  if (frames.empty()) return;
  const bool reaches_user_mode = static_cast<uint8_t>(frames.back()) < 0x80;
  Thread& thread = threads_[id];
  size_t done = 0;
  for (Sample& sample : thread.waiting) {
    if (sample.time > time) break;
    ++done;
    if (sample.time == time && !std::exchange(sample.has_stack, true)) sample.stack.clear();
    if (sample.time == time || (sample.has_stack && reaches_user_mode && event.type->id != KernelKey &&
                                static_cast<uint8_t>(frames[event.pointer_size - 1]) < 0x80))
      sample.stack += frames;
  }
  if (reaches_user_mode) pass_on(id, thread, done);
}

void KernelSamples::pass_on(uint32_t id, Thread& thread, size_t count) {
  for (const Sample& sample : std::span(thread.waiting).first(count)) {
    const KernelSamplePayload payload{sample.is_running ? kRunningSample : 0, sample.count, interval_};
    sink_.on_event({.type = &type_,
                    .time = sample.time,
                    .pid = thread.pid,
                    .thread = id,
                    .payload = {reinterpret_cast<const uint8_t*>(&payload), sizeof payload},
                    .stack = as_bytes(sample.stack),
                    .stack_word = sample.word});
  }
  thread.waiting.erase(thread.waiting.begin(), thread.waiting.begin() + static_cast<ptrdiff_t>(count));
}

void KernelSamples::finish() {
  std::map<uint32_t, Thread*> ordered;
  for (auto& [id, thread] : threads_) ordered[id] = &thread;
  for (const auto& [id, thread] : ordered) pass_on(id, *thread, thread->waiting.size());
}

}  // namespace heaproot::traces
