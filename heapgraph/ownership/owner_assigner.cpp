#include "heapgraph/ownership/owner_assigner.h"

#include <algorithm>

#include "base/memory_need.h"
#include "heapgraph/ownership/address_order.h"
#include "heapgraph/ownership/outermost.h"

namespace heaproot {
namespace {

constexpr size_t kQueuesPerPath = 3;
constexpr unsigned kRunBits = 11;
/// How far the loop over references prefetches.
constexpr EdgeId kEdgesAhead = 24;

size_t queue_index(Route route) { return route.path * kQueuesPerPath + static_cast<size_t>(route.access) - 1; }

}  // namespace

size_t OwnerAssigner::RouteKeyHash::operator()(const RouteKey& key) const {
  return ((uint64_t{key.link} << 32 | key.target) + key.path * uint64_t{0x9E3779B97F4A7C15}) ^
         static_cast<uint64_t>(key.context);
}

OwnerAssigner::OwnerAssigner(const HeapGraph& graph, size_t position, OwnershipTree& tree, Router& router,
                             std::array<SharedTally, 2>& shared)
    : graph_(graph), position_(position), tree_(tree), router_(router) {
  // Each reference may wait in a queue.
  require_memory(sizeof(OwnerPathId) * graph.node_count(), sizeof(NodeId) * graph.targets.size());
  owner_of_ = BulkArray<OwnerPathId>(graph.node_count());
  if (position == 0 || position + 1 == tree.heap_count) end_ = position == 0 ? 0 : 1;
  if (end_) shared_ = &shared[*end_];
  tree.sampled = tree.sampled || graph.sampling.has_value();
  tree.scaled = tree.scaled || (graph.sampling && graph.sampling->scaled);
  uint32_t link_count = 0;
  for (const TypeInfo& type : graph.types) {
    const NameId name = router.intern(type);
    const ContainerKind container = tree.types[name].container;
    types_.push_back({name, container.family, container.is_entry, false, !type.links.empty(), link_count});
    link_count += static_cast<uint32_t>(type.links.size());
  }
  for (const EntryCount entry : graph.entry_counts) types_[graph.node_types[entry.node]].may_have_count = true;
  runs_.resize(size_t{1} << kRunBits);
}

void OwnerAssigner::enqueue_roots(const std::function<bool(const Root&)>& chosen) {
  std::vector<NodeId> guesses;
  for (const Root& root : graph_.roots) {
    if (root.kind == RootKind::Stack && chosen(root))
      guesses.insert(guesses.end(), root.targets.begin(), root.targets.end());
  }
  if (!guesses.empty())
    guesses = outermost(graph_, std::move(guesses), [&](NodeId node) { return owner_of_[node] == kTopPath; });

  for (const Root& root : graph_.roots) {
    if (!chosen(root)) continue;
    std::unordered_map<TypeId, Route> routes;
    for (const NodeId target : root.targets) {
      if (root.kind == RootKind::Stack && !std::ranges::binary_search(guesses, target)) continue;
      const auto [route, fresh] = routes.try_emplace(graph_.node_types[target]);
      if (fresh) route->second = router_.route_root(root, types_[route->first].name);
      ReferenceRun run{.route = route->second};
      enqueue(run, target, route->first, graph_.count_of(target));
      flush(run);
    }
  }
}

void OwnerAssigner::assign_singletons(const Singletons& singletons) {
  std::vector<Route> routes;
  for (const auto& [node, role] : singletons.services) {
    const Route route = routes.emplace_back(router_.route_singleton(role, types_[graph_.node_types[node]].name));
    ReferenceRun run{.route = route};
    enqueue(run, node, graph_.node_types[node], graph_.count_of(node));
    flush(run);
  }
  // A batch takes in no more than the private structure of its objects, so no singleton gets another.
  for (const Route route : routes) assign_batch(route.path, route.access);
}

inline void OwnerAssigner::count_shared(ReferenceRun& run, OwnerPathId owner, TypeId type, uint32_t weight) {
  if (owner != run.shared_owner || type != run.shared_type) {
    flush_shared(run);
    run.shared_owner = owner;
    run.shared_type = type;
  }
  run.shared_count += weight;
}

[[gnu::noinline]] void OwnerAssigner::note_filled_queue(Route route) {
  filled_queues_.push_back(route);
  if (route.chain_step != 0) chains_.try_emplace(route.path, route.chain_step);
}

inline void OwnerAssigner::enqueue(ReferenceRun& run, NodeId node, TypeId type, uint32_t weight) {
  run.references += weight;
  if (owner_of_[node] != kTopPath) {
    count_shared(run, owner_of_[node], type, weight);
    return;
  }
  const size_t queue = queue_index(run.route);
  if (queue >= queues_.size()) queues_.resize(queue + 1);
  if (queues_[queue].empty()) note_filled_queue(run.route);
  queues_[queue].push_back(node);
  if (graph_.sampling) queued_references_[uint64_t{queue} << 32 | node] += weight;
}

/// All the references to `node` that put it in the queue. Later calls get 0.
[[gnu::noinline]] uint32_t OwnerAssigner::take_queued_references(Route route, NodeId node) {
  const auto queued = queued_references_.extract(uint64_t{queue_index(route)} << 32 | node);
  return queued.empty() ? 0 : queued.mapped();
}

[[gnu::noinline]] void OwnerAssigner::flush(ReferenceRun& run) {
  const uint64_t references = std::exchange(run.references, 0);
  if (!run.route.is_among_elements) count_references(run.route.path, references);
  flush_shared(run);
}

[[gnu::noinline]] void OwnerAssigner::flush_shared(ReferenceRun& run) {
  const OwnerPathId owner = std::exchange(run.shared_owner, kTopPath);
  const uint64_t count = std::exchange(run.shared_count, 0);
  // A reference back up a chain has no path of its own, so it counts for the path that it starts from.
  const OwnerPathId from = run.route.chain_step != 0 ? run.key.path : run.route.path;
  if (owner != kTopPath && owner != from && shared_ != nullptr)
    shared_->add(from, owner, types_[run.shared_type].name, count);
}

void OwnerAssigner::count_references(OwnerPathId path, uint64_t references) {
  if (references == 0) return;
  (leader_done_.valid() ? held_back_[path] : tree_.paths[path].measures[position_].references) += references;
}

inline void OwnerAssigner::assign(NodeId node, TypeId id) {
  owner_of_[node] = batch_.route.path;
  TypeState& type = types_[id];
  if (type.count == 0) types_in_batch_.push_back(id);
  type.example = std::min(type.example, node);
  const uint32_t count = graph_.count_of(node);
  type.count += count;
  const Bytes size = graph_.sizes[node];
  type.bytes += size;
  // Of folded objects, only the mean is known.
  type.largest = std::max(type.largest, count == 1 ? size : size / std::max(count, 1U));
  const auto bytes = static_cast<double>(static_cast<int64_t>(size));
  type.squared_sizes += count == 1 ? bytes * bytes : graph_.squared_sizes_of(node);
  if (type.has_entries()) type.entries += entries_of(node);
}

[[gnu::noinline]] uint64_t OwnerAssigner::entries_of(NodeId node) {
  const TypeState& type = types_[graph_.node_types[node]];
  if (type.may_have_count) return graph_.entry_count(node).value_or(0);
  if (type.is_entry) return graph_.count_of(node);
  // A delegate is one handler, unless it only lists others.
  const auto is_list = [&](NodeId target) {
    const std::string& name = graph_.type_of(target).name;
    return name == well_known::kObjectArray || name == "System.Delegate+Wrapper[]" || name == "System.Delegate[]";
  };
  return std::ranges::any_of(graph_.references(node), is_list) ? 0 : graph_.count_of(node);
}

size_t OwnerAssigner::queue_length(Route route) const {
  return queue_index(route) < queues_.size() ? queues_[queue_index(route)].size() : 0;
}

void OwnerAssigner::assign_batch(OwnerPathId path, Access access) {
  if (queue_length({path, access}) == 0) return;
  open_batch({path, access});
  assign_queued(SIZE_MAX);
  close_batch();
}

void OwnerAssigner::assign_batches(OwnerAssigner& leader, OwnerAssigner& follower, OwnerPathId path, Access access,
                                   const Work& work) {
  // After these, an assigner has nearly always met every route that the rest take.
  constexpr size_t kFirstObjects = 2048;
  // Following a chain changes its routes, so those batches run one after the other.
  if (access != Access::Direct ||
      std::min(leader.queue_length({path, access}), follower.queue_length({path, access})) < 4 * kFirstObjects) {
    leader.assign_batch(path, access);
    follower.assign_batch(path, access);
    return;
  }
  for (OwnerAssigner* assigner : {&leader, &follower}) {
    assigner->open_batch({path, access});
    assigner->assign_queued(kFirstObjects);
  }
  std::packaged_task<void()> lead([&] { leader.assign_queued(SIZE_MAX); });
  follower.leader_done_ = lead.get_future();
  // Tasks start in order, so the follower never waits for a leader that has no thread.
  Work{work.threads}.for_each("", 2,
                              [&](size_t task, unsigned) { task == 0 ? lead() : follower.assign_queued(SIZE_MAX); });
  if (follower.leader_done_.valid()) follower.leader_done_.get();
  leader.close_batch();
  follower.close_batch();
}

void OwnerAssigner::open_batch(Route route) {
  // The processor fetches ahead by itself if the objects are this dense.
  constexpr size_t kDenseOneIn = 32;
  batch_ = {.route = route, .queued = std::exchange(queues_[queue_index(route)], {}), .late = {.route = route}};
  sort_roughly(batch_.queued, graph_.node_count());
  batch_.is_sparse = batch_.queued.size() * kDenseOneIn < graph_.node_count();
}

// Each of these three needs what the one before it has fetched.
inline void OwnerAssigner::prefetch_object(NodeId node) const {
  prefetch(&owner_of_[node]);
  graph_.node_types.prefetch(node);
  graph_.first_edge.prefetch(node);
  graph_.sizes.prefetch(node);
}

inline void OwnerAssigner::prefetch_edges(NodeId node) const {
  const EdgeId edge = graph_.first_edge[node];
  prefetch(graph_.targets.data() + edge);
  graph_.labels.prefetch(edge);
}

inline void OwnerAssigner::prefetch_targets(NodeId node) const {
  const std::span<const NodeId> targets = graph_.references(node);
  for (const NodeId target : targets.first(std::min<size_t>(targets.size(), kEdgesAhead))) {
    prefetch(&owner_of_[target]);
    graph_.node_types.prefetch(target);
    graph_.sizes.prefetch(target);
  }
}

inline void OwnerAssigner::prefetch_ahead(std::span<const NodeId> nodes, size_t index) const {
  constexpr size_t kAhead = 4;
  if (index + 3 * kAhead >= nodes.size()) return;
  prefetch_object(nodes[index + 3 * kAhead]);
  prefetch_edges(nodes[index + 2 * kAhead]);
  prefetch_targets(nodes[index + kAhead]);
}

[[gnu::flatten, gnu::noinline]] void OwnerAssigner::assign_queued(size_t most) {
  const Route route = batch_.route;
  const size_t first = batch_.done;
  const size_t end = batch_.done += std::min(most, batch_.queued.size() - first);
  const NodeId* const queued_nodes = batch_.queued.data();
  Family context = Family::None;
  for (size_t index = first; index < end; ++index) {
    if (batch_.is_sparse) prefetch_ahead({queued_nodes, end}, index);
    const NodeId start = queued_nodes[index];
    const TypeId id = graph_.node_types[start];
    const uint32_t queued = graph_.sampling ? take_queued_references(route, start) : 1;
    if (owner_of_[start] != kTopPath) {
      count_shared(batch_.late, owner_of_[start], id, queued);
      continue;
    }
    // Folded objects are assigned together, though fewer references than objects mean that some belong elsewhere.
    const uint32_t count = graph_.count_of(start);
    if (queued < count && route.access == Access::Direct) batch_.doubtful_objects += count - queued;
    assign(start, id);
    TypeState& type = types_[id];
    type.direct_objects += count;
    if (!type.has_links) continue;
    // The structure of many objects is followed together, so that it can be in address order too.
    if (type.family != context && !structure_.empty()) follow_structure(context);
    follow_references(start, context = type.family);
  }
  follow_structure(context);
}

[[gnu::flatten, gnu::noinline]] void OwnerAssigner::follow_structure(Family context) {
  for (BulkVector<NodeId> level; !structure_.empty(); level.clear()) {
    std::swap(level, structure_);
    sort_roughly(level, graph_.node_count());
    for (size_t index = 0; index < level.size(); ++index) {
      prefetch_ahead(level, index);
      follow_references(level[index], context);
    }
  }
}

inline void OwnerAssigner::follow_references(NodeId node, Family context) {
  const uint32_t first_link = types_[graph_.node_types[node]].first_link;
  const NodeId* const targets = graph_.targets.data();
  const EdgeId end = graph_.first_edge[node + 1];
  // In a dense batch, the edges of the next objects are needed soon too.
  const size_t end_of_wanted = batch_.is_sparse ? end : graph_.targets.size();
  for (EdgeId edge = graph_.first_edge[node]; edge < end; ++edge) {
    if (size_t{edge} + kEdgesAhead < end_of_wanted) {
      graph_.node_types.prefetch(targets[edge + kEdgesAhead]);
      prefetch(&owner_of_[targets[edge + kEdgesAhead]]);
    }
    const NodeId target = targets[edge];
    // A static method's delegate is its own target, and an async method's box is its own task.
    if (target == node) continue;
    const RouteKey key{batch_.route.path, first_link + graph_.labels[edge], graph_.node_types[target], context};
    ReferenceRun& run = runs_[(key.link * 0x9E3779B1 + key.target * 0x85EBCA6B) >> (32 - kRunBits)];
    if (run.key != key) start_run(run, key, node, edge);
    if (!run.is_followed) {
      enqueue(run, target, key.target, graph_.weight_of(edge));
    } else if (owner_of_[target] == kTopPath) {
      assign(target, key.target);
      if (run.route.access != Access::Inside) types_[key.target].direct_objects += graph_.count_of(target);
      structure_.push_back(target);
    }
  }
}

[[gnu::noinline]] void OwnerAssigner::start_run(ReferenceRun& run, const RouteKey& key, NodeId holder, EdgeId edge) {
  if (run.key.path == kTopPath) runs_in_batch_.push_back(static_cast<uint32_t>(&run - runs_.data()));
  flush(run);
  const auto [known, fresh] = routes_.try_emplace(key);
  if (fresh) {
    if (leader_done_.valid()) leader_done_.get();
    known->second = router_.route(key.path, key.context, types_[graph_.node_types[holder]].name,
                                  graph_.link_of(holder, edge), types_[key.target].name);
  }
  const Route route = known->second;
  const Access access = batch_.route.access;
  // A chain is followed to its end in one batch, rather than one link in each.
  const bool along_chain = route.path == key.path && route.access <= access && access != Access::Direct;
  run = {key, route, route.access == Access::Inside || along_chain};
}

void OwnerAssigner::add_type_shares(OwnerPath& owner) {
  std::vector<NameId> names;
  for (const TypeId id : types_in_batch_) names.push_back(types_[id].name);
  owner.add_shares(std::move(names));
}

void OwnerAssigner::add_entries(OwnerPath& owner) {
  const bool has_index =
      std::ranges::any_of(types_in_batch_, [&](TypeId id) { return tree_.types[types_[id].name].container.has_index; });
  for (const TypeId id : types_in_batch_) {
    TypeState& type = types_[id];
    const uint64_t entries = std::exchange(type.entries, 0);
    owner.has_entries = owner.has_entries || type.has_entries();
    if (!has_index || type.family != Family::Dictionary) owner.measures[position_].entries += entries;
  }
}

void OwnerAssigner::close_batch() {
  const OwnerPathId path = batch_.route.path;
  flush(batch_.late);
  for (const auto& [held, references] : std::exchange(held_back_, {})) count_references(held, references);
  const bool followed_chain =
      batch_.route.access != Access::Direct && !types_in_batch_.empty() && chains_.contains(path);
  if (followed_chain && tree_.paths[path].chain_step == 0) tree_.paths[path].chain_step = chains_[path];
  for (const uint32_t used : runs_in_batch_) {
    flush(runs_[used]);
    runs_[used] = {};
  }
  runs_in_batch_.clear();
  OwnerPath& owner = tree_.paths[path];
  if (end_) add_type_shares(owner);
  add_entries(owner);
  Measure& measure = owner.measures[position_];
  measure.doubtful_objects += std::exchange(batch_, {}).doubtful_objects;
  for (const TypeId id : types_in_batch_) {
    TypeState& type = types_[id];
    measure += {.bytes = type.bytes, .objects = type.count, .direct_objects = type.direct_objects};
    if (end_) {
      TypeShare& share = owner.share_of(type.name);
      share.count[*end_] += type.count;
      share.bytes[*end_] += type.bytes;
      share.direct_objects[*end_] += type.direct_objects;
      share.squared_sizes[*end_] += type.squared_sizes;
      share.largest[*end_] = std::max(share.largest[*end_], type.largest);
      if (*end_ == 0) share.example = std::min(share.example, type.example);
    }
    assigned_ += type.count;
    type.count = type.direct_objects = type.bytes = type.largest = 0;
    type.squared_sizes = 0;
    type.example = kNoNode;
  }
  types_in_batch_.clear();
}

}  // namespace heaproot
