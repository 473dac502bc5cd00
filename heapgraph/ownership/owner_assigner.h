// The part of building an OwnershipTree that touches each object and reference of one heap.
//
// Each owner path has a queue for each kind of Access, of objects that its last step refers to. Emptying one queue is a
// batch: its objects that have no owner yet are assigned to the path, and what they refer to joins further queues.
// OwnershipBuilder chooses the order of the batches.
#pragma once

#include <functional>
#include <future>
#include <map>
#include <unordered_map>
#include <vector>

#include "base/work.h"
#include "heapgraph/framework/service_containers.h"
#include "heapgraph/ownership/router.h"
#include "heapgraph/ownership/shared_tally.h"

namespace heaproot {

/// Aligned, so that two of them on two threads share no cache line.
class alignas(64) OwnerAssigner {
 public:
  /// `position` is the heap's index in each path's measures. `shared` are the tallies of the first heap and the last.
  OwnerAssigner(const HeapGraph& graph, size_t position, OwnershipTree& tree, Router& router,
                std::array<SharedTally, 2>& shared);

  /// Queues the targets of the chosen roots.
  void enqueue_roots(const std::function<bool(const Root&)>& chosen);

  /// Assigns each to a path of its own. Call it before anything else is assigned.
  void assign_singletons(const Singletons& singletons);

  /// Empties one queue.
  void assign_batch(OwnerPathId path, Access access);
  /// The same for two assigners of one tree, at once if their queues are long. The outcome does not depend on the
  /// threads.
  static void assign_batches(OwnerAssigner& leader, OwnerAssigner& follower, OwnerPathId path, Access access,
                             const Work& work);

  /// The queues that have ceased to be empty since the last call.
  std::vector<Route> take_filled_queues() { return std::exchange(filled_queues_, {}); }

  /// By node. The top for garbage.
  BulkArray<OwnerPathId> take_owners() { return std::move(owner_of_); }

  double share_assigned() const {
    return static_cast<double>(assigned_) / static_cast<double>(graph_.node_count() + 1.0);
  }

 private:
  struct TypeState {
    NameId name = 0;
    Family family = Family::None;
    bool is_entry = false;
    bool may_have_count = false;
    bool has_links = false;
    /// Of its first link, among all links of the heap.
    uint32_t first_link = 0;
    /// In the current batch.
    uint64_t count = 0;
    uint64_t direct_objects = 0;
    uint64_t entries = 0;
    Bytes bytes = 0;
    double squared_sizes = 0;
    Bytes largest = 0;
    NodeId example = kNoNode;

    bool has_entries() const { return is_entry || may_have_count || family == Family::Delegate; }
  };

  struct RouteKey {
    OwnerPathId path = kTopPath;
    uint32_t link = 0;
    TypeId target = 0;
    Family context = Family::None;

    bool operator==(const RouteKey&) const = default;
  };
  struct RouteKeyHash {
    size_t operator()(const RouteKey& key) const;
  };

  /// The references that follow one route in a row, which are added up before they are recorded.
  struct ReferenceRun {
    RouteKey key;
    Route route;
    /// Whether the targets are assigned at once, as private structure or as more of a chain.
    bool is_followed = false;
    uint64_t references = 0;
    /// Of the latest of those whose targets had an owner already.
    OwnerPathId shared_owner = kTopPath;
    TypeId shared_type = 0;
    uint64_t shared_count = 0;
  };

  struct OpenBatch {
    Route route;
    BulkVector<NodeId> queued;
    size_t done = 0;
    /// References to queued objects that another path has got meanwhile.
    ReferenceRun late;
    uint64_t doubtful_objects = 0;
    /// Whether its objects lie so far apart that each is worth prefetching.
    bool is_sparse = true;
  };

  size_t queue_length(Route route) const;
  void open_batch(Route route);
  void assign_queued(size_t most);
  void count_references(OwnerPathId path, uint64_t references);
  void enqueue(ReferenceRun& run, NodeId node, TypeId type, uint32_t weight);
  void count_shared(ReferenceRun& run, OwnerPathId owner, TypeId type, uint32_t weight);
  void flush_shared(ReferenceRun& run);
  uint32_t take_queued_references(Route route, NodeId node);
  void note_filled_queue(Route route);
  void flush(ReferenceRun& run);
  void assign(NodeId node, TypeId id);
  void prefetch_object(NodeId node) const;
  void prefetch_edges(NodeId node) const;
  void prefetch_targets(NodeId node) const;
  void prefetch_ahead(std::span<const NodeId> nodes, size_t index) const;
  void follow_references(NodeId node, Family context);
  void follow_structure(Family context);
  void start_run(ReferenceRun& run, const RouteKey& key, NodeId holder, EdgeId edge);
  void add_type_shares(OwnerPath& owner);
  void add_entries(OwnerPath& owner);
  uint64_t entries_of(NodeId node);
  void close_batch();

  const HeapGraph& graph_;
  size_t position_;
  /// 0 or 1 for the first and last heap, whose types and shared references are recorded.
  std::optional<size_t> end_;
  OwnershipTree& tree_;
  Router& router_;
  /// Null for a heap between the ends.
  SharedTally* shared_ = nullptr;
  std::vector<TypeState> types_;
  /// kTopPath until the object is assigned.
  BulkArray<OwnerPathId> owner_of_;
  /// One for each kind of access to each path.
  std::vector<BulkVector<NodeId>> queues_;
  /// In a sample: by queue and node, how many references put it there.
  std::unordered_map<uint64_t, uint32_t> queued_references_;
  std::vector<Route> filled_queues_;
  /// A cache by link and type of target, and the entries of it that the current batch has used.
  std::vector<ReferenceRun> runs_;
  std::vector<uint32_t> runs_in_batch_;
  std::unordered_map<RouteKey, Route, RouteKeyHash> routes_;
  BulkVector<NodeId> structure_;
  std::vector<TypeId> types_in_batch_;
  /// By path: the field of the first chain that led to it.
  std::unordered_map<OwnerPathId, StepId> chains_;
  uint64_t assigned_ = 0;
  OpenBatch batch_;
  /// Valid while another assigner is using the tree and the router, which this one must then leave alone.
  std::future<void> leader_done_;
  /// What `count_references` was given meanwhile.
  std::map<OwnerPathId, uint64_t> held_back_;
};

}  // namespace heaproot
