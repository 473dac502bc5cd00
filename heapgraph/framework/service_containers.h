// Finds the singletons of dependency injection containers. A developer thinks of a singleton as living by itself, while
// in the heap it hangs from whichever timer or listener happens to reach the container.
#pragma once

#include <vector>

#include "heapgraph/path_step.h"

namespace heaproot {

struct Singletons {
  struct Service {
    NodeId node = 0;
    /// Singleton, or RootScope for the container's own objects.
    StepRole role = StepRole::Singleton;
  };

  /// Each object once.
  std::vector<Service> services;
  /// Live ones, without those that libraries keep for themselves.
  uint64_t containers = 0;
};

/// Nothing is read but names, so a .gcdump has none. O(types) if there is no container, and else up to O(nodes +
/// edges).
Singletons find_singletons(const HeapGraph& graph);

/// Whether this is a field in which a scope keeps the services that it has made.
bool holds_scoped_services(const FieldName& field);

}  // namespace heaproot
