// Follows the sampled objects of one process through its collections, which tell the ranges that survived and those
// that moved. Memory grows with the samples that are alive, about one for each 100 KB of the heap.
#pragma once

#include <deque>
#include <optional>

#include "traces/allocation_samples.h"

namespace heaproot::traces {

struct SampledObject {
  Address address = 0;
  Bytes bytes = 0;
  /// See `SurvivorHistory::type_name`.
  uint32_t type = 0;
  StackId stack = 0;
  bool is_random = false;
  /// Whether a collection could have freed it.
  bool has_survived = false;
  /// Of a small object, with its padding. 0 if it is not known.
  uint32_t size = 0;
};

class SurvivorHistory {
 public:
  using Moment = std::vector<SampledObject>;

  static bool wants(const EventType& type);
  /// Events must come in time order.
  void add(const Event& event);
  uint64_t count() const { return samples_.count(); }

  /// Of all objects, dead or alive.
  const AllocationSamples& samples() const { return samples_; }
  /// False if a collection did not tell what survived it. There are no moments then.
  bool follows_objects() const { return follows_objects_; }
  uint64_t collections() const { return collections_; }
  /// Where the objects that had not been freed were just before each of the last few collections, and then at the end.
  /// They are the random samples if there are any, since ticks can fall into step with a loop.
  std::vector<Moment> moments() const;
  /// In UTF-16.
  const std::string& type_name(uint32_t type) const { return type_names_[type]; }

 private:
  struct Survivors {
    Address start = 0;
    Address end = 0;
    Address new_start = 0;
  };
  struct RunningCollection {
    uint32_t number = 0;
    uint32_t depth = 0;
    std::vector<AddressRange> condemned;
    /// A background collection's young generations. They count only if no other collection has moved them meanwhile,
    /// as when the runtime announces a background one and then blocks for all of it.
    std::vector<AddressRange> young;
    std::vector<Survivors> survivors;
    /// Those of the samples that are older than it.
    std::vector<Address> candidates;
    bool has_generations = false;
  };

  void add_sample(const Event& event);
  void start_collection(const Event& event);
  void add_generation(const Event& event);
  void add_survivors(const Event& event);
  void drop_those_in_gaps(std::span<const Survivors> ranges);
  void end_collection(const Event& event);
  void sweep(RunningCollection& collection, bool is_background);

  AllocationSamples samples_;
  std::unordered_map<std::string, uint32_t> type_ids_;
  std::vector<std::string> type_names_;
  Moment objects_;
  std::deque<Moment> earlier_;
  /// Collections of the young generations go on inside a background one.
  std::optional<RunningCollection> foreground_;
  std::optional<RunningCollection> background_;
  uint64_t collections_ = 0;
  bool follows_objects_ = true;
  bool has_random_ = false;
};

}  // namespace heaproot::traces
