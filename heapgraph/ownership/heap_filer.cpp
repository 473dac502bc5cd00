#include "heapgraph/ownership/heap_filer.h"

#include <algorithm>

#include "dumpreader/sources/memory_need.h"
#include "heapgraph/ownership/outermost.h"

namespace heaproot {
namespace {

constexpr size_t kDoors = 3;

size_t door_index(Route route) { return route.place * kDoors + static_cast<size_t>(route.access) - 1; }

}  // namespace

size_t HeapFiler::RouteKeyHash::operator()(const RouteKey& key) const {
  return ((uint64_t{key.link} << 32 | key.target) + key.place * uint64_t{0x9E3779B97F4A7C15}) ^
         static_cast<uint64_t>(key.context);
}

HeapFiler::HeapFiler(const HeapGraph& graph, size_t position, OwnershipTree& tree, Router& router)
    : graph_(graph), position_(position), tree_(tree), router_(router) {
  // As much again for the objects that wait.
  require_memory(sizeof(PlaceId) * graph.node_count(), sizeof(PlaceId) * graph.node_count());
  place_of_ = BulkArray<PlaceId>(graph.node_count());
  if (position == 0 || position + 1 == tree.heap_count) end_ = position == 0 ? 0 : 1;
  tree.sampled = tree.sampled || graph.sampling.has_value();
  tree.scaled = tree.scaled || (graph.sampling && graph.sampling->scaled);
  uint32_t link_count = 0;
  for (const TypeInfo& type : graph.types) {
    const NameId name = router.intern(type);
    const Idiom idiom = tree.types[name].idiom;
    types_.push_back({name, idiom.family, idiom.is_entry, false, !type.links.empty(), link_count});
    link_count += static_cast<uint32_t>(type.links.size());
  }
  for (const EntryCount entry : graph.entry_counts) types_[graph.node_types[entry.node]].may_have_count = true;
  flows_.resize(link_count);
}

void HeapFiler::offer_roots(const std::function<bool(const Root&)>& chosen) {
  std::vector<NodeId> guesses;
  for (const Root& root : graph_.roots) {
    if (root.kind == RootKind::Stack && chosen(root))
      guesses.insert(guesses.end(), root.targets.begin(), root.targets.end());
  }
  if (!guesses.empty())
    guesses = outermost(graph_, std::move(guesses), [&](NodeId node) { return place_of_[node] == kTopPlace; });

  for (const Root& root : graph_.roots) {
    if (!chosen(root)) continue;
    std::unordered_map<TypeId, Route> routes;
    for (const NodeId target : root.targets) {
      if (root.kind == RootKind::Stack && !std::ranges::binary_search(guesses, target)) continue;
      const auto [route, fresh] = routes.try_emplace(graph_.node_types[target]);
      if (fresh) route->second = router_.route_root(root, types_[route->first].name);
      Flow flow{.route = route->second};
      offer(flow, target, graph_.count_of(target));
      settle(flow);
    }
  }
}

inline void HeapFiler::count_shared(Flow& flow, PlaceId owner, uint32_t weight) {
  if (owner != flow.shared.owner) {
    settle(flow);
    flow.shared.owner = owner;
  }
  flow.shared.count[end_.value_or(0)] += weight;
}

[[gnu::noinline]] void HeapFiler::wake(Route route) {
  woken_.push_back(route);
  if (route.chain_step != 0) chains_.try_emplace(route.place, route.chain_step);
}

inline void HeapFiler::offer(Flow& flow, NodeId node, uint32_t weight) {
  flow.references += weight;
  if (place_of_[node] != kTopPlace) {
    count_shared(flow, place_of_[node], weight);
    return;
  }
  const size_t door = door_index(flow.route);
  if (door >= waiting_.size()) waiting_.resize(door + 1);
  if (waiting_[door].empty()) wake(flow.route);
  waiting_[door].push_back(node);
  if (graph_.sampling) offered_[uint64_t{door} << 32 | node] += weight;
}

/// All the references to `node` that waited at the door: the first call takes them.
[[gnu::noinline]] uint32_t HeapFiler::take_offers(Route route, NodeId node) {
  const auto offers = offered_.extract(uint64_t{door_index(route)} << 32 | node);
  return offers.empty() ? 0 : offers.mapped();
}

[[gnu::noinline]] void HeapFiler::settle(Flow& flow) {
  record(flow.route.place, kTopPlace, std::exchange(flow.references, 0));
  const SharedReferences shared = std::exchange(flow.shared, {});
  // A reference back up a chain has no place of its own, so it counts for the place that it starts from.
  const PlaceId from = flow.route.chain_step != 0 ? flow.key.place : flow.route.place;
  if (shared.owner != kTopPlace && shared.owner != from && end_) record(from, shared.owner, shared.count[*end_]);
}

/// References of `place` to what `owner` has, or with the top as owner, to anything.
void HeapFiler::record(PlaceId place, PlaceId owner, uint64_t references) {
  if (leader_done_.valid()) {
    held_back_[uint64_t{place} << 32 | owner] += references;
  } else if (owner == kTopPlace) {
    tree_.places[place].measures[position_].references += references;
  } else {
    tree_.places[place].add_shared(owner, end_ == 0 ? Pair{references, 0} : Pair{0, references});
  }
}

inline void HeapFiler::file(NodeId node, PlaceId place) {
  place_of_[node] = place;
  TypeState& type = types_[graph_.node_types[node]];
  if (type.count == 0) types_in_turn_.push_back(graph_.node_types[node]);
  type.example = std::min(type.example, node);
  const uint32_t count = graph_.count_of(node);
  type.count += count;
  const Bytes size = graph_.sizes[node];
  type.bytes += size;
  const auto bytes = static_cast<double>(static_cast<int64_t>(size));
  type.squared_sizes += count == 1 ? bytes * bytes : graph_.squared_sizes_of(node);
  if (type.is_entry || type.may_have_count || type.family == Family::Delegate) {
    entries_in_turn_ = entries_in_turn_.value_or(0) + entries_of(node);
  }
}

[[gnu::noinline]] uint64_t HeapFiler::entries_of(NodeId node) {
  const TypeState& type = types_[graph_.node_types[node]];
  if (type.may_have_count) return graph_.entry_count(node).value_or(0);
  if (type.is_entry) return graph_.count_of(node);
  // A delegate is one handler, unless it only lists others.
  const auto is_list = [&](NodeId target) { return graph_.type_of(target).name == "System.Object[]"; };
  return std::ranges::any_of(graph_.references(node), is_list) ? 0 : graph_.count_of(node);
}

size_t HeapFiler::waiting_at(Route route) const {
  return door_index(route) < waiting_.size() ? waiting_[door_index(route)].size() : 0;
}

void HeapFiler::take_turn(PlaceId place, Access door) {
  if (waiting_at({place, door}) == 0) return;
  open_turn({place, door});
  file_heads(SIZE_MAX);
  close_turn();
}

void HeapFiler::take_turns(HeapFiler& leader, HeapFiler& follower, PlaceId place, Access door, const Work& work) {
  // After these, a filer has nearly always met every route that the rest take.
  constexpr size_t kFirstHeads = 2048;
  // The end of a chain's turn changes its routes, so those turns stay in order.
  if (door != Access::Front ||
      std::min(leader.waiting_at({place, door}), follower.waiting_at({place, door})) < 4 * kFirstHeads) {
    leader.take_turn(place, door);
    follower.take_turn(place, door);
    return;
  }
  for (HeapFiler* filer : {&leader, &follower}) {
    filer->open_turn({place, door});
    filer->file_heads(kFirstHeads);
  }
  std::packaged_task<void()> lead([&] { leader.file_heads(SIZE_MAX); });
  follower.leader_done_ = lead.get_future();
  // Tasks start in order, so the follower never waits for a leader that has no thread.
  Work{work.threads}.for_each("", 2,
                              [&](size_t task, unsigned) { task == 0 ? lead() : follower.file_heads(SIZE_MAX); });
  if (follower.leader_done_.valid()) follower.leader_done_.get();
  leader.close_turn();
  follower.close_turn();
}

void HeapFiler::open_turn(Route route) {
  turn_ = {.route = route, .heads = std::exchange(waiting_[door_index(route)], {}), .late = {.route = route}};
}

[[gnu::flatten, gnu::noinline]] void HeapFiler::file_heads(size_t most) {
  const Route route = turn_.route;
  const size_t first = turn_.heads_done;
  turn_.heads_done += std::min(most, turn_.heads.size() - first);
  for (const NodeId head : std::span(turn_.heads).subspan(first, turn_.heads_done - first)) {
    const uint32_t offers = graph_.sampling ? take_offers(route, head) : 1;
    if (place_of_[head] != kTopPlace) {
      count_shared(turn_.late, place_of_[head], offers);
      continue;
    }
    // Folded objects are filed together, though fewer references than objects mean that some belong elsewhere.
    const uint32_t count = graph_.count_of(head);
    if (offers < count && route.access == Access::Front) turn_.doubtful_heads += count - offers;
    file(head, route.place);
    TypeState& type = types_[graph_.node_types[head]];
    type.heads += count;
    if (type.has_links) follow_references(head, route.place, route.access);
  }
}

void HeapFiler::follow_references(NodeId head, PlaceId place, Access door) {
  const Family context = types_[graph_.node_types[head]].family;
  for (NodeId node = head;; node = stack_.back(), stack_.pop_back()) {
    const uint32_t first_link = types_[graph_.node_types[node]].first_link;
    const EdgeId end = graph_.first_edge[node + 1];
    for (EdgeId edge = graph_.first_edge[node]; edge < end; ++edge) {
      // Objects are mostly filed in address order, so later edges are needed soon.
      if (constexpr EdgeId kLookAhead = 24; edge + kLookAhead < graph_.targets.size()) {
        prefetch(&graph_.node_types[graph_.targets[edge + kLookAhead]]);
        prefetch(&place_of_[graph_.targets[edge + kLookAhead]]);
      }
      const NodeId target = graph_.targets[edge];
      // A static method's delegate is its own target, and an async method's box is its own task.
      if (target == node) continue;
      const RouteKey key{place, first_link + graph_.labels[edge], graph_.node_types[target], context};
      Flow& flow = flows_[key.link];
      if (flow.key != key) {
        if (flow.key.place != place) flows_in_turn_.push_back(key.link);
        settle(flow);
        flow = {key, find_route(key, node, edge)};
      }
      const Route route = flow.route;
      // Once a chain has its turn it is followed to its end, rather than one link a turn.
      const bool along_chain = route.place == place && route.access <= door && door != Access::Front;
      if (route.access != Access::Inside && !along_chain) {
        offer(flow, target, graph_.weight_of(edge));
      } else if (place_of_[target] == kTopPlace) {
        file(target, place);
        if (route.access != Access::Inside) types_[key.target].heads += graph_.count_of(target);
        stack_.push_back(target);
      }
    }
    if (stack_.empty()) return;
  }
}

[[gnu::noinline]] Route HeapFiler::find_route(const RouteKey& key, NodeId holder, EdgeId edge) {
  const auto [known, fresh] = routes_.try_emplace(key);
  if (fresh) {
    if (leader_done_.valid()) leader_done_.get();
    known->second = router_.route(key.place, key.context, types_[graph_.node_types[holder]].name,
                                  graph_.link_of(holder, edge), types_[key.target].name);
  }
  return known->second;
}

void HeapFiler::close_turn() {
  const PlaceId place = turn_.route.place;
  settle(turn_.late);
  for (const auto& [key, references] : std::exchange(held_back_, {}))
    record(static_cast<PlaceId>(key >> 32), static_cast<PlaceId>(key), references);
  const bool followed_chain = turn_.route.access != Access::Front && !types_in_turn_.empty() && chains_.contains(place);
  if (followed_chain && tree_.places[place].chain_step == 0) tree_.places[place].chain_step = chains_[place];
  for (const uint32_t link : flows_in_turn_) {
    settle(flows_[link]);
    flows_[link] = {};
  }
  flows_in_turn_.clear();
  Place& filed = tree_.places[place];
  Measure& measure = filed.measures[position_];
  measure.doubtful_heads += std::exchange(turn_, {}).doubtful_heads;
  for (const TypeId id : types_in_turn_) {
    TypeState& type = types_[id];
    measure += {.bytes = type.bytes, .objects = type.count, .heads = type.heads};
    if (end_) {
      TypeShare& share = filed.share_of(type.name);
      share.count[*end_] += type.count;
      share.bytes[*end_] += type.bytes;
      share.heads[*end_] += type.heads;
      share.squared_sizes[*end_] += type.squared_sizes;
      if (*end_ == 0) share.example = std::min(share.example, type.example);
    }
    filed_ += type.count;
    type.count = type.heads = type.bytes = 0;
    type.squared_sizes = 0;
    type.example = kNoNode;
  }
  types_in_turn_.clear();
  filed.has_entries = filed.has_entries || entries_in_turn_.has_value();
  measure.entries += std::exchange(entries_in_turn_, std::nullopt).value_or(0);
}

}  // namespace heaproot
