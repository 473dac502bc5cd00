// A depth-first search of the clusters, and what the edges that it did not take say about each cluster's semidominator.
//
// The search takes a cluster's exits in order, so it is a depth-first search of the objects too.
#pragma once

#include "heapgraph/dominators/cluster_graph.h"

namespace heaproot {

/// A cluster's position in the order of the search. The top has 0.
using Time = uint32_t;

/// A place in a cluster, given as an exit: the lowest object that lies above that exit and above the earlier one by
/// which the search went on. Of two places on one path, the smaller is nearer to the top.
// NOLINTNEXTLINE(performance-enum-size): it takes any value of its type.
enum class SearchPlace : uint64_t { InTop = 0 };

inline SearchPlace place_of(Time time, ExitId exit) { return SearchPlace{uint64_t{time} << 32 | ~exit}; }
inline Time time_of(SearchPlace place) { return static_cast<Time>(static_cast<uint64_t>(place) >> 32); }
inline ExitId exit_of(SearchPlace place) { return ~static_cast<ExitId>(place); }

struct ClusterSearch {
  /// By cluster. 0 for garbage, as for the top.
  BulkArray<Time> times;
  /// The others are by time. The exit by which the search came.
  BulkArray<SearchPlace> entries;
  /// The highest exit of an earlier cluster that leads here.
  BulkArray<SearchPlace> semidominators;
  /// The later clusters that have an exit to the one at time t are sources[first_source[t]] to those of t + 1.
  BulkArray<uint32_t> first_source;
  BulkArray<Time> sources;
};

/// An exit into what an earlier tier of roots reaches does not count. Frees the exits of `graph`.
ClusterSearch search_clusters(ClusterGraph& graph, std::span<const Root> roots, const Work& work);

}  // namespace heaproot
