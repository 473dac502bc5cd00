// Where the framework's collections keep their number of entries. The graph holds no values, so it is read when the
// graph is built. Collections that have an object for each entry are counted by those instead: see idioms.h.
#pragma once

#include <array>

#include "heapgraph/heap_graph.h"

namespace heaproot {

struct CountRule {
  enum class Formula : uint8_t {
    None,
    /// The first field.
    Plain,
    Difference,
    /// For the node of a tree: one entry, unless it is the empty node.
    OneUnlessZero,
    /// Tail, head and mask of a ConcurrentQueue's segment. Freezing one adds twice its capacity to the tail.
    QueueSegment,
  };

  Formula formula = Formula::None;
  /// Of 32-bit fields, from the object's start.
  std::array<uint32_t, 3> offsets{};

  /// `object` is the whole object.
  uint32_t apply(const uint8_t* object) const;
};

CountRule count_rule_for(const TypeInfo& type);

}  // namespace heaproot
