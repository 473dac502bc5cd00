// The part of building an OwnershipTree that touches each object and reference of one heap.
#pragma once

#include <functional>
#include <future>
#include <unordered_map>
#include <vector>

#include "dumpreader/base/work.h"
#include "heapgraph/ownership/router.h"

namespace heaproot {

/// Aligned, so that two of them on two threads share no cache line.
class alignas(64) HeapFiler {
 public:
  /// `position` is the heap's index in each place's measures.
  HeapFiler(const HeapGraph& graph, size_t position, OwnershipTree& tree, Router& router);

  /// Puts the targets of the chosen roots at the front doors of their places.
  void offer_roots(const std::function<bool(const Root&)>& chosen);

  /// Files the objects that wait at `door` and have no place yet, and puts what they refer to at the next doors.
  void take_turn(PlaceId place, Access door);
  /// The same for two filers of one tree, at once if much waits. The outcome does not depend on the threads.
  static void take_turns(HeapFiler& leader, HeapFiler& follower, PlaceId place, Access door, const Work& work);

  /// The doors at which something has begun to wait since the last call.
  std::vector<Route> take_woken() { return std::exchange(woken_, {}); }

  BulkArray<PlaceId> take_places() { return std::move(place_of_); }

  double share_filed() const { return static_cast<double>(filed_) / static_cast<double>(graph_.node_count() + 1.0); }

 private:
  struct TypeState {
    NameId name = 0;
    Family family = Family::None;
    bool is_entry = false;
    bool may_have_count = false;
    bool has_links = false;
    /// Of its first link, among all links of the heap.
    uint32_t first_link = 0;
    /// In the current turn.
    uint64_t count = 0;
    uint64_t heads = 0;
    Bytes bytes = 0;
    double squared_sizes = 0;
    NodeId example = kNoNode;
  };

  struct RouteKey {
    PlaceId place = kTopPlace;
    uint32_t link = 0;
    TypeId target = 0;
    Family context = Family::None;

    bool operator==(const RouteKey&) const = default;
  };
  struct RouteKeyHash {
    size_t operator()(const RouteKey& key) const;
  };

  /// The references that follow one route in a row, which are added up before they are recorded.
  struct Flow {
    RouteKey key;
    Route route;
    uint64_t references = 0;
    /// Of the latest of those whose targets were filed already.
    SharedReferences shared;
  };

  struct OpenTurn {
    Route route;
    std::vector<NodeId> heads;
    size_t heads_done = 0;
    /// References to the heads that another place has got meanwhile.
    Flow late;
    uint64_t doubtful_heads = 0;
  };

  size_t waiting_at(Route route) const;
  void open_turn(Route route);
  void file_heads(size_t most);
  void record(PlaceId place, PlaceId owner, uint64_t references);
  void offer(Flow& flow, NodeId node, uint32_t weight);
  void count_shared(Flow& flow, PlaceId owner, uint32_t weight);
  uint32_t take_offers(Route route, NodeId node);
  void wake(Route route);
  void settle(Flow& flow);
  void file(NodeId node, PlaceId place);
  void follow_references(NodeId head, PlaceId place, Access door);
  uint64_t entries_of(NodeId node);
  Route find_route(const RouteKey& key, NodeId holder, EdgeId edge);
  void close_turn();

  const HeapGraph& graph_;
  size_t position_;
  /// 0 or 1 for the first and last heap, whose types and shared references are recorded.
  std::optional<size_t> end_;
  OwnershipTree& tree_;
  Router& router_;
  std::vector<TypeState> types_;
  /// kTopPlace until the object is filed.
  BulkArray<PlaceId> place_of_;
  /// One for each door of each place.
  std::vector<std::vector<NodeId>> waiting_;
  /// In a sample: by door and node, the references that wait there.
  std::unordered_map<uint64_t, uint32_t> offered_;
  std::vector<Route> woken_;
  /// One for each link, and those of them that the current turn has used.
  std::vector<Flow> flows_;
  std::vector<uint32_t> flows_in_turn_;
  std::unordered_map<RouteKey, Route, RouteKeyHash> routes_;
  std::vector<NodeId> stack_;
  std::vector<TypeId> types_in_turn_;
  std::optional<uint64_t> entries_in_turn_;
  /// By place: the field of the first chain that led to it.
  std::unordered_map<PlaceId, StepId> chains_;
  uint64_t filed_ = 0;
  OpenTurn turn_;
  /// Valid while another filer is using the tree and the router, which this one must then leave alone.
  std::future<void> leader_done_;
  /// What `record` was given meanwhile, by place and owner.
  std::unordered_map<uint64_t, uint64_t> held_back_;
};

}  // namespace heaproot
