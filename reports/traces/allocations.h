// Sampled allocations by type and call stack.
#pragma once

#include "reports/traces/stack_profile.h"
#include "reports/traces/trace_report.h"

namespace heaproot {

struct AllocatingStack {
  /// Outermost first.
  std::vector<FrameId> frames;
  Weight weight;
};

struct AllocatedType {
  std::string name;
  /// As the events spell it.
  std::string event_name;
  Weight weight;
  Bytes large_object_bytes = 0;
  /// Heaviest first.
  std::vector<AllocatingStack> stacks;
};

struct Allocations : TraceSubject {
  /// Whether the samples are .NET 10's random ones, which are used if there are no ticks.
  bool randomized = false;
  FrameNames names;
  /// Heaviest first.
  std::vector<AllocatedType> types;

  /// The innermost method that is not the framework's, or else the innermost frame: the code to look at.
  size_t blamed_frame(const AllocatingStack& stack) const;
  Json stack_json(const AllocatingStack& stack) const;
  /// The heaviest of the lines that the type's stacks come to, with their bytes.
  std::vector<std::pair<std::string, Bytes>> stack_lines(const AllocatedType& type, size_t most) const;
  /// The blamed method and a few of its callers.
  std::string stack_line(const AllocatingStack& stack) const;
};

Result<Allocations> read_allocations(const TraceInput& input, const Work& work);

}  // namespace heaproot
