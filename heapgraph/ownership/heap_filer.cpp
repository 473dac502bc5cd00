#include "heapgraph/ownership/heap_filer.h"

#include <algorithm>

#include "heapgraph/ownership/outermost.h"

namespace heaproot {
namespace {

size_t door_index(Route route) { return size_t{route.place} * 2 + static_cast<size_t>(route.access == Access::Side); }

}  // namespace

size_t HeapFiler::RouteKeyHash::operator()(const RouteKey& key) const {
  return ((uint64_t{key.link} << 32 | key.target) + key.place * uint64_t{0x9E3779B97F4A7C15}) ^ static_cast<uint64_t>(key.context);
}

HeapFiler::HeapFiler(const HeapGraph& graph, size_t position, OwnershipTree& tree, Router& router)
    : graph_(graph), position_(position), tree_(tree), router_(router), place_of_(graph.node_count()) {
  if (position == 0 || position + 1 == tree.heap_count) end_ = position == 0 ? 0 : 1;
  uint32_t link_count = 0;
  for (const TypeInfo& type : graph.types) {
    const NameId name = router.intern(type);
    const Idiom idiom = tree.types[name].idiom;
    types_.push_back({name, idiom.family, idiom.is_entry, false, !type.links.empty(), link_count});
    link_count += static_cast<uint32_t>(type.links.size());
  }
  for (const EntryCount entry : graph.entry_counts) types_[graph.node_types[entry.node]].may_have_count = true;
  recent_routes_.resize(link_count);
}

void HeapFiler::offer_roots(const std::function<bool(const Root&)>& chosen) {
  std::vector<NodeId> guesses;
  for (const Root& root : graph_.roots) {
    if (root.kind == RootKind::Stack && chosen(root)) guesses.insert(guesses.end(), root.targets.begin(), root.targets.end());
  }
  if (!guesses.empty()) guesses = outermost(graph_, std::move(guesses), [&](NodeId node) { return place_of_[node] == kTopPlace; });

  for (const Root& root : graph_.roots) {
    if (!chosen(root)) continue;
    std::unordered_map<TypeId, PlaceId> places;
    for (const NodeId target : root.targets) {
      if (root.kind == RootKind::Stack && !std::ranges::binary_search(guesses, target)) continue;
      const auto [place, fresh] = places.try_emplace(graph_.node_types[target]);
      if (fresh) place->second = router_.place_of_root(root, types_[place->first].name);
      offer({place->second, Access::Front}, target);
    }
  }
}

inline void HeapFiler::offer(Route route, NodeId node) {
  const size_t door = door_index(route);
  if (door >= waiting_.size()) waiting_.resize(tree_.places.size() * 2);
  if (waiting_[door].empty()) woken_.push_back(route);
  waiting_[door].push_back(node);
  ++tree_.places[route.place].measures[position_].references;
}

inline void HeapFiler::file(NodeId node, PlaceId place) {
  place_of_[node] = place;
  TypeState& type = types_[graph_.node_types[node]];
  if (type.count++ == 0) {
    types_in_turn_.push_back(graph_.node_types[node]);
    type.example = node;
  }
  type.bytes += graph_.sizes[node];
  if (type.is_entry || type.may_have_count || type.family == Family::Delegate) {
    entries_in_turn_ = entries_in_turn_.value_or(0) + entries_of(node);
  }
}

uint64_t HeapFiler::entries_of(NodeId node) {
  const TypeState& type = types_[graph_.node_types[node]];
  if (type.may_have_count) return graph_.entry_count(node).value_or(0);
  if (type.is_entry) return 1;
  // A delegate is one handler, unless it only lists others.
  const auto is_list = [&](NodeId target) { return graph_.type_of(target).name == "System.Object[]"; };
  return std::ranges::any_of(graph_.references(node), is_list) ? 0 : 1;
}

void HeapFiler::take_turn(PlaceId place, Access door) {
  if (door_index({place, door}) >= waiting_.size()) return;
  const std::vector<NodeId> heads = std::exchange(waiting_[door_index({place, door})], {});
  SharedReferences shared;
  const auto record_shared = [&] {
    if (shared.owner != kTopPlace && shared.owner != place && end_) tree_.places[place].add_shared(shared.owner, shared.count);
  };
  for (size_t index = 0; index < heads.size(); ++index) {
    constexpr size_t kLookAhead = 12;
    if (index + kLookAhead < heads.size()) prefetch(&place_of_[heads[index + kLookAhead]]);
    const NodeId head = heads[index];
    if (place_of_[head] == kTopPlace) {
      file(head, place);
      TypeState& type = types_[graph_.node_types[head]];
      ++type.heads;
      if (type.has_links) follow_references(head, place, door);
      continue;
    }
    if (place_of_[head] != shared.owner) {
      record_shared();
      shared = {place_of_[head]};
    }
    ++shared.count[end_.value_or(0)];
  }
  record_shared();
  close_turn(place);
}

void HeapFiler::follow_references(NodeId head, PlaceId place, Access door) {
  const Family context = types_[graph_.node_types[head]].family;
  for (NodeId node = head;; node = stack_.back(), stack_.pop_back()) {
    const uint32_t first_link = types_[graph_.node_types[node]].first_link;
    const EdgeId end = graph_.first_edge[node + 1];
    for (EdgeId edge = graph_.first_edge[node]; edge < end; ++edge) {
      const NodeId target = graph_.targets[edge];
      const RouteKey key{place, first_link + graph_.labels[edge], graph_.node_types[target], context};
      auto& [recent_key, route] = recent_routes_[key.link];
      if (recent_key != key) std::tie(recent_key, route) = std::pair(key, find_route(key, node, edge));
      // Once a chain has its turn it is followed to its end, rather than one link a turn.
      const bool along_chain = route.place == place && door == Access::Side;
      if (route.access != Access::Inside && !along_chain) {
        offer(route, target);
      } else if (place_of_[target] == kTopPlace) {
        file(target, place);
        if (route.access != Access::Inside) ++types_[key.target].heads;
        stack_.push_back(target);
      }
    }
    if (stack_.empty()) return;
  }
}

Route HeapFiler::find_route(const RouteKey& key, NodeId holder, EdgeId edge) {
  const auto [known, fresh] = routes_.try_emplace(key);
  if (fresh) {
    known->second = router_.route(key.place, key.context, types_[graph_.node_types[holder]].name,
                                  graph_.link_of(holder, edge), types_[key.target].name);
  }
  return known->second;
}

void HeapFiler::close_turn(PlaceId place) {
  Place& filed = tree_.places[place];
  Measure& measure = filed.measures[position_];
  for (const TypeId id : types_in_turn_) {
    TypeState& type = types_[id];
    measure += {.bytes = type.bytes, .objects = type.count, .heads = type.heads};
    if (end_) {
      TypeShare& share = filed.share_of(type.name);
      share.count[*end_] += type.count;
      share.bytes[*end_] += type.bytes;
      share.heads[*end_] += type.heads;
      if (*end_ == 1 || share.count[1] == 0) share.example = type.example;
    }
    filed_ += type.count;
    type.count = type.heads = type.bytes = 0;
  }
  types_in_turn_.clear();
  filed.has_entries = filed.has_entries || entries_in_turn_.has_value();
  measure.entries += std::exchange(entries_in_turn_, std::nullopt).value_or(0);
}

}  // namespace heaproot
