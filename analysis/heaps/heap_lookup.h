// What `dominators`, `types`, `paths` and `object` need to know of a heap. An index has it ready, and for any other
// input it is worked out.
//
// With an index, the heap's graph and the dominator tree hold only some nodes. So fetch a node before looking at it.
#pragma once

#include "analysis/heaps/loaded_heap.h"
#include "analysis/page.h"
#include "heapgraph/dominators/dominator_groups.h"
#include "heapgraph/root_paths.h"

namespace heaproot {

struct Reference {
  NodeId holder = 0;
  EdgeId edge = 0;
};

class HeapLookup {
 public:
  struct Referrers {
    size_t total = 0;
    /// Their holders are fetched.
    std::vector<Reference> page;
  };

  explicit HeapLookup(std::shared_ptr<LoadedHeap> loaded) : heap(std::move(loaded)) {}
  HeapLookup(const HeapLookup&) = delete;
  HeapLookup& operator=(const HeapLookup&) = delete;
  virtual ~HeapLookup() = default;

  const std::shared_ptr<LoadedHeap> heap;

  virtual Status fetch(std::span<const NodeId> nodes) = 0;
  /// The object that covers `address`, fetched.
  virtual Result<NodeId> object_at(Address address) = 0;

  /// Lasts as long as `heap`.
  virtual const DominatorTree& dominators() = 0;
  virtual Result<std::vector<DominatorGroup>> groups(uint32_t depth) = 0;
  /// Fetches the largest member of each of `chosen`, and its dominator.
  virtual Status fetch_groups(std::span<const DominatorGroup> groups, std::span<const uint32_t> chosen) = 0;
  virtual Result<std::vector<TypeTotal>> live_types() = 0;
  virtual ObjectCounts counts() = 0;
  /// Of an index, it has only what says why objects are alive.
  virtual Result<const OwnershipTree*> owners() = 0;

  /// Those from live objects first, and then by address.
  virtual Result<Referrers> referrers(NodeId node, Page page) = 0;
  /// As `find_root_paths`, with their nodes fetched.
  virtual Result<RootPaths> root_paths(NodeId node, size_t limit) = 0;

  /// For a heap that is large enough to be worth an index.
  virtual std::optional<Hint> index_hint() const { return std::nullopt; }
};

/// `depth` is that of the deepest groups that will be asked for.
Result<std::unique_ptr<HeapLookup>> open_lookup(const std::string& path, const AnalysisOptions& options,
                                                uint32_t depth = 0);

}  // namespace heaproot
