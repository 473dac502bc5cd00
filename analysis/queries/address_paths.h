// Why one object is alive: the shortest chain of references to it from each root that reaches it.
#pragma once

#include "analysis/heaps/loaded_heap.h"
#include "analysis/page.h"
#include "heapgraph/diff/code_sites.h"
#include "heapgraph/path_step.h"

namespace heaproot {

struct AddressPathsQuery {
  /// Of the object, or of any byte in it.
  Address address = 0;
  /// Of the roots.
  Page page;
  bool with_sites = false;
};

struct AddressPaths {
  /// A longer path keeps this many hops at each end, which show who holds the object and through what.
  static constexpr size_t kHopsAtEachEnd = 100;

  /// One reference, or a run of the same one along a chain such as a linked list.
  struct Hop {
    PathStep step;
    /// Where the last of the run leads.
    NodeId node = kNoNode;
    uint64_t repeats = 1;
  };

  struct Path {
    /// The first step is the root.
    std::vector<Hop> hops;
    /// How many were left out after the first `kHopsAtEachEnd`.
    size_t omitted_hops = 0;
    std::optional<CodeSites> sites;
  };

  /// The nodes are of its graph.
  std::shared_ptr<const LoadedHeap> heap;
  NodeId object = kNoNode;
  /// Those on the page: the earliest tier of roots first, then the shortest.
  std::vector<Path> paths;
  size_t offset = 0;
  /// On all pages together. 0 means that the object is garbage.
  size_t root_count = 0;
  /// See HeapLookup.
  std::optional<Hint> index_hint;
};

/// O(nodes + edges).
Result<AddressPaths> find_address_paths(const std::string& input, const AddressPathsQuery& query,
                                        const AnalysisOptions& options);

}  // namespace heaproot
