#include "traces/gc_history.h"

#include <algorithm>
#include <numeric>

#include "base/cursor.h"
#include "traces/runtime_payloads.h"

namespace heaproot::traces {

Bytes Collection::total_after() const { return after ? std::accumulate(after->begin(), after->end(), Bytes{0}) : 0; }

bool GcHistory::wants(const EventType& type) {
  constexpr std::array kMeanings = {Meaning::GcStart,          Meaning::GcStop,        Meaning::GcHeapStats,
                                    Meaning::GcPerHeapHistory, Meaning::SuspendStart,  Meaning::SuspendStop,
                                    Meaning::RestartStop,      Meaning::AllocationTick};
  return std::ranges::count(kMeanings, type.meaning) > 0;
}

void GcHistory::add(const Event& event) {
  constexpr uint32_t kForGc = 1;
  constexpr uint32_t kForGcPreparation = 6;
  const auto suspension = suspensions_.find(event.thread);
  switch (event.type->meaning) {
    case Meaning::AllocationTick: tick_bytes_ += read_allocation(event).value_or(AllocationSample()).bytes; break;
    case Meaning::SuspendStart:
      suspensions_.erase(event.thread);
      if (const uint32_t reason = Cursor(event.payload).u32(); reason == kForGc || reason == kForGcPreparation)
        suspensions_[event.thread] = {.asked = event.time, .earlier_collections = collections_.size()};
      break;
    case Meaning::SuspendStop:
      if (suspension == suspensions_.end()) break;
      // While this thread waited, another may have stopped the runtime and collected.
      suspension->second = {suspension->second.asked, event.time, collections_.size()};
      break;
    case Meaning::RestartStop:
      if (suspension == suspensions_.end()) break;
      restart(suspension->second, event.time);
      suspensions_.erase(suspension);
      break;
    case Meaning::GcStart: start_collection(event); break;
    case Meaning::GcStop: end_collection(event); break;
    case Meaning::GcHeapStats: add_heap_stats(event); break;
    default: add_heap_history(event);
  }
}

void GcHistory::start_collection(const Event& event) {
  Cursor cursor(event.payload);
  const Collection collection{cursor.u32(), cursor.u32(), cursor.u32(), cursor.u32(), event.time};
  // .NET Framework logs two versions of the event.
  const bool repeats = !collections_.empty() && collections_.back().number == collection.number;
  if (!cursor.ok() || collection.generation > kOldestGeneration || repeats) return;
  (collection.is_background() ? background_ : foreground_) = collections_.size();
  collections_.push_back(collection);
}

void GcHistory::end_collection(const Event& event) {
  const uint32_t number = Cursor(event.payload).u32();
  last_ended_.reset();
  for (std::optional<size_t>* running : {&foreground_, &background_}) {
    if (!*running || collections_[**running].number != number) continue;
    last_ended_ = std::exchange(*running, std::nullopt);
    collections_[*last_ended_].end = event.time;
  }
}

void GcHistory::add_heap_stats(const Event& event) {
  if (!last_ended_) return;
  Collection& collection = collections_[*std::exchange(last_ended_, std::nullopt)];
  Cursor cursor(event.payload);
  GenerationSizes sizes{};
  for (Bytes& size : std::span(sizes).first(4)) {
    size = cursor.u64();
    collection.promoted += cursor.u64();
  }
  collection.pinned_objects = cursor.skip(16).u32();
  if (!cursor.ok()) return;
  // The pinned object heap came with .NET 5. Before that these read as 0.
  sizes.back() = cursor.skip(10).u64();
  collection.promoted += cursor.u64();
  collection.after = sizes;
}

void GcHistory::add_heap_history(const Event& event) {
  const std::optional<size_t> running = foreground_ ? foreground_ : background_;
  if (!running) return;
  Collection& collection = collections_[*running];
  const size_t word = event.pointer_size;
  Cursor cursor(event.payload, 2 + 6 * word + 24 + word);
  const size_t generations = std::min<size_t>(cursor.u32(), GenerationSizes().size());
  if (!cursor.fits(generations, 10 * word)) return;
  for (size_t generation = 0; generation < generations; ++generation) {
    // Before and after: the size, and the two kinds of free space in it. Four more figures follow.
    std::array<Bytes, 10> figures{};
    for (Bytes& figure : figures) figure = cursor.sized(word);
    collection.before = collection.before.value_or(0) + figures[0];
    collection.objects_before[generation] += figures[0] - std::min(figures[0], figures[1] + figures[2]);
    collection.objects_after[generation] += figures[3] - std::min(figures[3], figures[4] + figures[5]);
  }
}

void GcHistory::restart(const Suspension& suspension, Nanoseconds time) {
  const std::span within = std::span(collections_).subspan(suspension.earlier_collections);
  // The second pause of a background collection may be that of one which began before the trace.
  pauses_.push_back(time - suspension.asked);
  if (within.empty() && background_) {
    std::optional<Nanoseconds>& pause = collections_[*background_].pause;
    if (pause) *pause += pauses_.back();
  }
  for (size_t index = 0; index < within.size(); ++index) {
    const bool is_last = index + 1 == within.size();
    Nanoseconds end = is_last ? time : within[index + 1].start;
    // A background collection that begins with one of a younger generation is charged only for stopping the threads.
    if (!is_last && within[index].is_background()) end = suspension.stopped.value_or(end);
    within[index].pause = end - (index == 0 ? suspension.asked : within[index].start);
  }
}

std::optional<AllocatedBytes> GcHistory::allocated(Nanoseconds trace_duration) const {
  if (tick_bytes_ > 0) return AllocatedBytes{tick_bytes_, trace_duration, true};
  const auto growth = [](Bytes from, Bytes to) { return to - std::min(from, to); };
  AllocatedBytes sum;
  const Collection* previous = nullptr;
  // What the large and the pinned heap were last known to hold. Only a collection of generation 2 lowers that.
  GenerationSizes known{};
  for (const Collection& collection : collections_) {
    if (!collection.before) continue;
    // A background collection does not collect generation 0.
    const bool collects_young = !collection.is_background();
    if (previous != nullptr) {
      sum.span += collection.start - previous->start;
      for (const size_t heap : {kLargeObjectHeap, kPinnedObjectHeap})
        sum.bytes += growth(known[heap], collection.objects_before[heap]);
      if (collects_young) sum.bytes += growth(known[0], collection.objects_before[0]);
    }
    const Bytes young = collects_young ? collection.objects_after[0] : known[0];
    known = collection.is_full() ? collection.objects_after : collection.objects_before;
    known[0] = young;
    previous = &collection;
  }
  return sum.span > 0 ? std::optional(sum) : std::nullopt;
}

}  // namespace heaproot::traces
