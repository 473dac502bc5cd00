// Pieces the runtime's GC events together into collections and pauses. Memory grows with collections alone.
#pragma once

#include <array>
#include <map>
#include <optional>

#include "traces/event.h"

namespace heaproot::traces {

/// Generations 0 to 2, then the large and the pinned object heap.
using GenerationSizes = std::array<Bytes, 5>;
inline constexpr uint32_t kOldestGeneration = 2;
inline constexpr size_t kLargeObjectHeap = 3;
inline constexpr size_t kPinnedObjectHeap = 4;

struct Collection {
  uint32_t number = 0;
  uint32_t generation = 0;
  uint32_t reason = 0;
  uint32_t type = 0;
  Nanoseconds start = 0;
  std::optional<Nanoseconds> end;
  /// All the time that threads stood still for it, as PerfView counts it. Nothing if those events are missing.
  std::optional<Nanoseconds> pause;
  /// The size of the heap, free space included.
  std::optional<Bytes> before;
  std::optional<GenerationSizes> after;
  Bytes promoted = 0;
  uint32_t pinned_objects = 0;
  /// The sizes without free space, which give the allocation rate.
  GenerationSizes objects_before{};
  GenerationSizes objects_after{};

  bool is_background() const { return type == 1; }
  bool is_full() const { return generation == kOldestGeneration; }
  /// 0 if the pause is not known.
  double pause_ms() const { return to_ms(pause.value_or(0)); }
  Bytes total_after() const;
};

struct AllocatedBytes {
  Bytes bytes = 0;
  /// The time in which they were allocated.
  Nanoseconds span = 0;
  bool from_ticks = false;
};

class GcHistory {
 public:
  static bool wants(const EventType& type);
  /// Events must come in time order, except for allocation ticks.
  void add(const Event& event);
  uint64_t count() const { return collections_.size(); }

  /// Those whose start is in the trace. The last may have no end.
  const std::vector<Collection>& collections() const { return collections_; }
  /// Each stop of the threads for the GC. A background collection has two.
  const std::vector<Nanoseconds>& pauses() const { return pauses_; }
  /// From allocation ticks, or else from the sizes of the heap at successive collections.
  std::optional<AllocatedBytes> allocated(Nanoseconds trace_duration) const;

 private:
  struct Suspension {
    Nanoseconds asked = 0;
    std::optional<Nanoseconds> stopped;
    /// How many collections had started before it. Any later one started during it.
    size_t earlier_collections = 0;
  };

  void start_collection(const Event& event);
  void end_collection(const Event& event);
  void add_heap_stats(const Event& event);
  void add_heap_history(const Event& event);
  void restart(const Suspension& suspension, Nanoseconds time);

  std::vector<Collection> collections_;
  std::vector<Nanoseconds> pauses_;
  /// By thread, since one may ask for a suspension while another, such as the profiler's, has the runtime stopped.
  std::map<uint64_t, Suspension> suspensions_;
  std::optional<size_t> foreground_;
  std::optional<size_t> background_;
  std::optional<size_t> last_ended_;
  Bytes tick_bytes_ = 0;
};

}  // namespace heaproot::traces
