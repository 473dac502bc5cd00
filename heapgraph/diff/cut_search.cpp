#include "heapgraph/diff/cut_search.h"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/edmonds_karp_max_flow.hpp>

#include <deque>
#include <unordered_map>

namespace heaproot {
namespace {

using Node = FieldGraph::Node;

/// A part of the growth matters if it is a tenth of it, and a field holds a part if it refers to a tenth of its
/// objects.
constexpr uint64_t kMajorOneIn = 10;
/// Another holder is looked for this many fields above the growth. One that is farther up is no fix for it.
constexpr int kFarthestHolder = 3;
/// No one clears more fields than this, so past it the search stops, and marking tells how little the first one frees.
constexpr size_t kMostOtherWays = 2000;
constexpr size_t kLargestCut = 16;

/// The fewest fields win, and among as many, the application's.
constexpr int64_t kApplicationFieldCapacity = 100;
constexpr int64_t kOtherFieldCapacity = 101;
constexpr int64_t kUncuttable = 1'000'000'000;

/// Nodes have capacities, and edges have none.
class FlowNetwork {
 public:
  static constexpr size_t kGrowth = 0;
  static constexpr size_t kRoots = 1;

  FlowNetwork() { add_edge(kSource, kGrowth, kMostFlow); }

  /// Its two halves are the result and the vertex after it.
  size_t add_node(int64_t capacity) {
    const size_t first = boost::add_vertex(network_);
    add_edge(first, boost::add_vertex(network_), capacity);
    return first;
  }

  void add_edge(size_t from, size_t to, int64_t capacity = kUncuttable) {
    const auto forward = boost::add_edge(from, to, Arc{capacity}, network_).first;
    const auto backward = boost::add_edge(to, from, Arc{}, network_).first;
    network_[forward].reverse = backward;
    network_[backward].reverse = forward;
  }

  /// For each vertex, whether it is on the growth's side of the minimum cut that lies nearest to the growth. Empty if
  /// it takes too many fields to part the two, or none can.
  std::vector<bool> growth_side() {
    std::vector<boost::default_color_type> colours(boost::num_vertices(network_));
    std::vector<Traits::edge_descriptor> previous(colours.size());
    const int64_t flow = boost::edmonds_karp_max_flow(
        network_, kSource, kRoots, boost::get(&Arc::capacity, network_), boost::get(&Arc::residual, network_),
        boost::get(&Arc::reverse, network_), colours.data(), previous.data());
    // The last search colours what the growth still reaches through spare capacity.
    std::vector<bool> side;
    for (size_t vertex = 0; vertex < colours.size() && flow < kMostFlow; ++vertex)
      side.push_back(colours[vertex] != boost::white_color);
    return side;
  }

 private:
  /// All flow comes through one edge from here, which bounds the number of searches.
  static constexpr size_t kSource = 2;
  static constexpr int64_t kMostFlow = kLargestCut * kApplicationFieldCapacity;

  using Traits = boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>;
  struct Arc {
    int64_t capacity = 0;
    int64_t residual = 0;
    Traits::edge_descriptor reverse;
  };

  boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, Arc> network_{3};
};

}  // namespace

/// Walks the references backwards from the growth, and builds a network of what it meets.
class CutSearch::Search {
 public:
  Search(const CutSearch& owner, OwnerPathId blamed, OwnerPathId first, RootTier last_tier, bool major_only)
      : tree_(owner.tree_),
        owner_(owner),
        blamed_(blamed),
        first_(first),
        last_tier_(last_tier),
        major_only_(major_only) {
    for (const OwnerPathId path : tree_.subtree(first)) steps_of_entries_.insert(tree_.paths[path].step);
    steps_of_entries_.erase(tree_.paths[first].step);
  }

  /// `goals` are object nodes.
  FoundCut run(std::span<const Node> goals) {
    for (const Node goal : goals) network_.add_edge(FlowNetwork::kGrowth, vertex_of(goal, 0));
    while (!pending_.empty() && cut_.other_ways.size() <= kMostOtherWays) {
      const auto [node, distance] = pending_.front();
      pending_.pop_front();
      visit(node, distance);
    }
    cut_.fields.insert(cut_.fields.begin(), first_);
    if (!reaches_roots_ || !pending_.empty()) return std::move(cut_);

    const std::vector<bool> side = network_.growth_side();
    Clearing others;
    for (const auto& [node, vertex] : vertices_) {
      if (!side.empty() && side[vertex] && !side[vertex + 1]) others.push_back(node);
    }
    std::ranges::sort(others);
    cut_.fields.insert(cut_.fields.end(), others.begin(), others.end());
    return std::move(cut_);
  }

  bool reaches_roots() const { return reaches_roots_; }

 private:
  bool is_member(OwnerPathId path) const { return owner_.blame_.blamed[path] == blamed_; }

  /// The fields of the entries are not the fix, and neither is the holder of the blamed field itself.
  int64_t capacity_of(Node node) const {
    if (!owner_.graph_.is_step(node)) return kUncuttable;
    const OwnerStep& step = tree_.step_of(node);
    const bool is_named = !step.is_service() && (step.kind == StepKind::Root || !step.field.empty());
    const bool is_entrys = steps_of_entries_.contains(tree_.paths[node].step) ||
                           (is_member(node) && owner_.blame_.locally_blamed[node] != node);
    if (!is_named || is_entrys || tree_.is_within(first_, node)) return kUncuttable;
    return step.in_application ? kApplicationFieldCapacity : kOtherFieldCapacity;
  }

  size_t vertex_of(Node node, int distance) {
    const auto [known, fresh] = vertices_.try_emplace(node);
    if (fresh) {
      known->second = network_.add_node(capacity_of(node));
      pending_.emplace_back(node, distance);
    }
    return known->second;
  }

  /// Subclasses each have a path for a field that they inherit.
  bool is_first_field(OwnerPathId path) const {
    return path == first_ ||
           (tree_.paths[path].parent == tree_.paths[first_].parent && tree_.step_of(path).kind == StepKind::Field &&
            tree_.step_of(path).field == tree_.step_of(first_).field);
  }

  /// A token, a registration or a Timer refers into the container, but it is the container's entries that are to go.
  bool is_handle_to_entry(OwnerPathId referrer, const OwnerPath& held) const {
    const NameId type = held.main_type();
    return tree_.step_of(referrer).is_borrowed || (tree_.paths[referrer].leads_to_parts && type != kNoName &&
                                                   tree_.types[type].container.family == Family::Timers);
  }

  /// Whether the references of `referrer`'s step to objects of `path` keep them alive, and will go on doing so.
  bool holds(OwnerPathId referrer, OwnerPathId path) {
    if (is_first_field(referrer)) {
      if (referrer != first_) cut_.fields.push_back(referrer);
      return false;
    }
    if (tree_.root_of(referrer).tier > last_tier_) return false;
    if (referrer == path) return true;
    const OwnerPath& held = tree_.paths[path];
    const std::vector<SharedReferences>& all = tree_.paths[referrer].shared;
    const BeforeAfter count = std::ranges::lower_bound(all, path, {}, &SharedReferences::owner)->count;
    const bool is_in_flight = owner_.is_passing_[referrer] && count[0] == 0 && held.measures.front().objects > 0;
    if (is_in_flight || is_handle_to_entry(referrer, held)) {
      cut_.incidental.push_back(referrer);
      return false;
    }
    return !major_only_ || held.chain_step != 0 || count[1] * kMajorOneIn >= held.measures.back().direct_objects;
  }

  void visit(Node node, int distance) {
    const FieldGraph& graph = owner_.graph_;
    const OwnerPathId path = graph.path_of(node);
    const size_t vertex = vertices_[node] + 1;
    if (graph.is_step(node) && !tree_.is_within(path, first_)) {
      cut_.other_ways.insert(path);
      // Its own lineage leads to a root, so there is no need to follow it there.
      distance += static_cast<int>(!tree_.step_of(path).field.empty());
      if (distance >= kFarthestHolder || tree_.paths[path].parent == kTopPath) {
        network_.add_edge(vertex, FlowNetwork::kRoots);
        reaches_roots_ = true;
        return;
      }
    }
    // A singleton that is emptied holds nothing, whoever refers to it.
    if (!graph.is_step(node) && path == first_ && tree_.step_of(path).is_service()) return;
    for (const Node source : graph.sources(node)) {
      if (source == FieldGraph::kTop || (graph.is_step(source) && !holds(source, path))) continue;
      network_.add_edge(vertex, vertex_of(source, distance));
    }
  }

  const OwnershipTree& tree_;
  const CutSearch& owner_;
  OwnerPathId blamed_;
  OwnerPathId first_;
  RootTier last_tier_;
  bool major_only_;
  /// An entry that something else reaches first has the same fields on another path.
  std::set<StepId> steps_of_entries_;
  FlowNetwork network_;
  std::unordered_map<Node, size_t> vertices_;
  /// With the number of fields that lie between each and the growth.
  std::deque<std::pair<Node, int>> pending_;
  bool reaches_roots_ = false;
  FoundCut cut_;
};

CutSearch::CutSearch(const OwnershipTree& tree, const Blame& blame)
    : tree_(tree),
      blame_(blame),
      graph_(tree, {true, [](OwnerPathId, const SharedReferences& shared) { return shared.count[1] > 0; },
                    [](const TypeShare& share) { return share.direct_objects[1] > 0; }}),
      is_passing_(tree.passing_paths()) {}

FoundCut CutSearch::find(OwnerPathId blamed, std::span<const OwnerPathId> members, RootTier last_tier,
                         bool major_only) const {
  int64_t growth = 0;
  for (const OwnerPathId member : members) growth += change_of(weight_of(tree_.paths[member]));
  const auto add_objects = [&](OwnerPathId path, std::vector<Node>& nodes) {
    for (const TypeShare& share : tree_.paths[path].types) {
      if (share.direct_objects[1] * kMajorOneIn > tree_.paths[path].measures.back().direct_objects)
        nodes.push_back(graph_.objects_node(path, share.type));
    }
  };

  // If others hold the library's object too, clearing the application's reference frees nothing: its container has to
  // be emptied instead.
  const auto holder = blame_.holders.find(blamed);
  OwnerPathId first = blamed;
  if (holder != blame_.holders.end() && holder->second.owner) {
    std::vector<Node> container;
    add_objects(holder->second.source, container);
    Search probe(*this, blamed, blamed, last_tier, true);
    probe.run(container);
    if (probe.reaches_roots()) first = holder->second.source;
  }

  std::vector<Node> goals;
  for (const OwnerPathId member : members) {
    // What lies between the application's field and the container holds the growth, but is not part of it.
    const bool is_above = first != blamed && member != first && tree_.is_within(first, member);
    if (!is_above && change_of(blame_.subtree_bytes[member]) * static_cast<int64_t>(kMajorOneIn) >= growth)
      add_objects(member, goals);
  }
  return Search(*this, blamed, first, last_tier, major_only).run(goals);
}

}  // namespace heaproot
