// The graph whose nodes are clusters and whose edges are exits. It is what the search for dominators works on.
#pragma once

#include "heapgraph/dominators/clusters.h"

namespace heaproot {

/// Exits are numbered cluster by cluster, in the order in which a ClusterWalker passes them.
using ExitId = uint32_t;
inline constexpr ClusterId kNoCluster = UINT32_MAX;

struct ClusterGraph {
  /// O(nodes + edges).
  ClusterGraph(const HeapGraph& graph, const Clusters& clusters, const Work& work);

  ClusterId size() const { return static_cast<ClusterId>(first_exit.size() - 1); }
  ClusterId top() const { return size() - 1; }

  /// The exits of cluster c are first_exit[c] to first_exit[c + 1].
  BulkArray<ExitId> first_exit;
  /// kNoCluster for the unused exits with which a stretch ends.
  BulkArray<ClusterId> targets;
  /// Of each cluster's objects.
  TotalArray bytes;
  /// The first exit of each stretch, and then that of the roots.
  std::vector<ExitId> stretch_starts;
};

}  // namespace heaproot
