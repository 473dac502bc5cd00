// Pieces the runtime's GC events together into collections and pauses. Memory grows with collections alone.
#pragma once

#include <array>
#include <map>
#include <optional>

#include "traces/event.h"

namespace heaproot {

/// Generations 0 to 2, then the large and the pinned object heap.
using GenerationSizes = std::array<Bytes, 5>;

struct Collection {
  uint32_t number = 0;
  uint32_t generation = 0;
  uint32_t reason = 0;
  uint32_t type = 0;
  traces::Nanoseconds start = 0;
  std::optional<traces::Nanoseconds> end;
  /// All the time that threads stood still for it, as PerfView counts it. Nothing if those events are missing.
  std::optional<traces::Nanoseconds> pause;
  /// With free space.
  std::optional<Bytes> before;
  std::optional<GenerationSizes> after;
  Bytes promoted = 0;
  uint32_t pinned_objects = 0;
  /// Without free space, for the allocation rate.
  GenerationSizes objects_before{};
  GenerationSizes objects_after{};

  bool is_background() const { return type == 1; }
  Bytes total_after() const;
};

struct AllocatedBytes {
  Bytes bytes = 0;
  /// The time in which they were allocated.
  traces::Nanoseconds span = 0;
  bool from_ticks = false;
};

class GcHistory {
 public:
  static bool wants(const traces::EventType& type);
  /// In time order, allocation ticks aside.
  void add(const traces::Event& event);
  uint64_t amount() const { return collections_.size(); }

  /// Those whose start is in the trace. The last may have no end.
  const std::vector<Collection>& collections() const { return collections_; }
  /// Each stop of the threads for the GC. A background collection has two.
  const std::vector<traces::Nanoseconds>& pauses() const { return pauses_; }
  /// From allocation ticks, or else from the sizes of the heap at successive collections.
  std::optional<AllocatedBytes> allocated(traces::Nanoseconds trace_duration) const;

 private:
  struct Suspension {
    traces::Nanoseconds asked = 0;
    std::optional<traces::Nanoseconds> stopped;
    /// The collections before it. Those that start later start within it.
    size_t earlier_collections = 0;
  };

  void start_collection(const traces::Event& event);
  void end_collection(const traces::Event& event);
  void add_heap_stats(const traces::Event& event);
  void add_heap_history(const traces::Event& event);
  void restart(const Suspension& suspension, traces::Nanoseconds time);

  std::vector<Collection> collections_;
  std::vector<traces::Nanoseconds> pauses_;
  /// By thread: one may ask while another has the runtime stopped, the sampler for one.
  std::map<uint64_t, Suspension> suspensions_;
  std::optional<size_t> foreground_;
  std::optional<size_t> background_;
  std::optional<size_t> last_ended_;
  Bytes tick_bytes_ = 0;
};

}  // namespace heaproot
