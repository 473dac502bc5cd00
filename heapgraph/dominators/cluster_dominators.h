// The dominators of the clusters, by the semi-NCA form of Lengauer and Tarjan's algorithm.
//
// It works on places rather than whole clusters. So it also finds the first and the last exit of the dominating cluster
// from which a head can be reached, and the lowest object above both is the head's dominator.
#pragma once

#include "heapgraph/dominators/cluster_search.h"

namespace heaproot {

struct ClusterDominator {
  /// Of the dominating cluster.
  Time time = 0;
  ExitId first_exit = 0;
  ExitId last_exit = 0;
  /// How many clusters dominate this one.
  uint32_t level = 0;
  /// One of those, chosen so that any other is O(log level) steps away.
  Time far_ancestor = 0;
};

/// By time. O(exits * log clusters) at worst. Frees all of `search` but its `times`.
BulkArray<ClusterDominator> find_cluster_dominators(ClusterSearch& search);

}  // namespace heaproot
