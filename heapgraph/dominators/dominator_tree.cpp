#include "heapgraph/dominators/dominator_tree.h"

#include <numeric>

#include "base/memory_need.h"
#include "heapgraph/dominators/cluster_dominators.h"

namespace heaproot {
namespace {

constexpr std::string_view kStage = "Finding dominators";

/// A head whose dominator is the lowest object above two exits of one cluster.
struct HungHead {
  ClusterId cluster;
  ExitId first_exit;
  ExitId last_exit;
};

/// One stretch's clusters, laid out object by object in the order of the walk. Each thread has its own.
class StretchTree {
 public:
  struct Object {
    NodeId node;
    /// A position in `objects`. A head's is its own.
    uint32_t parent;
    Bytes retained;
  };

  StretchTree(const HeapGraph& graph, const Clusters& clusters)
      : graph_(graph), clusters_(clusters), walker_(graph, clusters) {}

  [[gnu::flatten, gnu::noinline]] void lay_out(size_t stretch) {
    const auto [first, end] = clusters_.stretch(stretch);
    objects.resize(end - first);
    holder_of_exit_.resize(std::max<size_t>(holder_of_exit_.size(), clusters_.most_exits(stretch) + size_t{1}));
    Object* const out = objects.data();
    uint16_t* next_exit = holder_of_exit_.data();
    uint32_t count = 0;
    const auto enter = [&](NodeId node, uint32_t parent) {
      out[count] = {node, parent, graph_.sizes[node]};
      return count++;
    };
    clusters_.heads().for_each(first, end, [&](NodeId head) {
      walker_.walk(head, count, enter, [&](NodeId, bool is_exit) {
        *next_exit = static_cast<uint16_t>(count - 1);
        next_exit += is_exit ? 1 : 0;
      });
    });
    objects.resize(count);
  }

  /// Calls `found(cluster, dominator)` for each of `heads`, whose exits count from `first_exit`.
  /// `soon(cluster)` announces most of those calls.
  template <typename Soon, typename Found>
  void find_dominators(std::span<const HungHead> heads, ExitId first_exit, Soon soon, Found found) {
    constexpr ptrdiff_t kAhead = 16;
    std::vector<std::array<uint32_t, 3>> apart;
    for (const HungHead& head : heads) {
      if (&heads.back() - &head >= kAhead) soon((&head + kAhead)->cluster);
      const uint32_t first = holder_of_exit_[head.first_exit - first_exit];
      const uint32_t last = holder_of_exit_[head.last_exit - first_exit];
      if (first == last) {
        found(head.cluster, objects[first]);
      } else {
        apart.push_back({first, last, head.cluster});
      }
    }
    if (apart.empty()) return;
    // In preorder, the common ancestor is the first above `last` that does not come after `first`. As `first` only
    // falls, what one climb has passed, the later ones may skip.
    std::ranges::sort(apart, std::greater(), [](const auto& entry) { return entry[0]; });
    std::vector<uint32_t> above(objects.size());
    std::ranges::transform(objects, above.begin(), &Object::parent);
    for (auto [first, position, cluster] : apart) {
      for (; position > first; position = above[position]) {
        if (above[position] > first) above[position] = above[above[position]];
      }
      found(cluster, objects[position]);
    }
  }

  std::vector<Object> objects;

 private:
  const HeapGraph& graph_;
  const Clusters& clusters_;
  ClusterWalker walker_;
  std::vector<uint16_t> holder_of_exit_;
};

}  // namespace

class DominatorTree::Builder {
 public:
  Builder(const HeapGraph& graph, const Clusters& clusters, const Work& work, DominatorTree& tree)
      : graph_(graph), clusters_(clusters), heads_(clusters.heads()), work_(work), quiet_{work.threads}, tree_(tree) {}

  void run() {
    hang_clusters();
    work_.report(kStage, 0.8);
    const size_t nodes = size_t{tree_.top_} + 1;
    require_memory((sizeof(uint16_t) + sizeof(uint32_t)) * nodes);
    tree_.near_parents_ = BulkArray<uint16_t>(nodes, PageUse::InOrder);
    tree_.retained_ = TotalArray(nodes, PageUse::InOrder);
    tree_.head_parents_ = BulkArray<NodeId>(heads_.size());
    std::vector<StretchTree> trees(work_.threads, {graph_, clusters_});
    quiet_.for_each("", clusters_.stretch_count(),
                    [&](size_t stretch, unsigned worker) { finish_stretch(stretch, trees[worker]); });
    finish_roots();
    tree_.live_objects_ = live_objects_;
  }

 private:
  /// Does all that needs only the clusters.
  void hang_clusters() {
    ClusterGraph contracted(graph_, clusters_, quiet_);
    work_.report(kStage, 0.3);
    ClusterSearch search = search_clusters(contracted, graph_.roots, quiet_);
    work_.report(kStage, 0.6);
    const BulkArray<ClusterDominator> dominators = find_cluster_dominators(search);
    stretch_starts_ = std::move(contracted.stretch_starts);
    retained_by_cluster_ = std::move(contracted.bytes);
    const BulkArray<Time>& times = search.times;
    is_live_ = Bitset(times.size());
    // The last is the top, whose time is 0 too.
    for (ClusterId cluster = 0; cluster < times.size(); ++cluster)
      is_live_.words()[cluster / 64] |= uint64_t{times[cluster] != 0} << (cluster % 64);

    auto adding = quiet_.meanwhile([&] { add_up_clusters(times, dominators); });
    sort_by_dominating_stretch(times, dominators);
    adding.get();
  }

  /// Calls `visit(cluster, values[its time])` for the live clusters below the top, ascending.
  template <typename Values, typename Visit>
  static void for_each_live(std::span<const Time> times, Values& values, Visit visit) {
    constexpr size_t kAhead = 32;
    for (ClusterId cluster = 0; cluster < times.size(); ++cluster) {
      if (cluster + kAhead < times.size()) prefetch(&values[times[cluster + kAhead]]);
      if (times[cluster] != 0) visit(cluster, values[times[cluster]]);
    }
  }

  void add_up_clusters(std::span<const Time> times, std::span<const ClusterDominator> dominators) {
    BulkArray<Bytes> totals(dominators.size());
    for_each_live(times, totals, [&](ClusterId cluster, Bytes& total) { total = retained_by_cluster_[cluster]; });
    for (size_t time = totals.size() - 1; time > 0; --time) totals[dominators[time].time] += totals[time];
    for_each_live(times, totals, [&](ClusterId cluster, Bytes total) { retained_by_cluster_.set(cluster, total); });
    retained_by_cluster_.set(times.size() - 1, totals[0]);
  }

  /// After the stretches come the heads that a root dominates, and then those that only the top does.
  void sort_by_dominating_stretch(std::span<const Time> times, std::span<const ClusterDominator> dominators) {
    size_t latest = 0;
    const auto group_of = [&](const ClusterDominator& dominator) {
      if (dominator.time == 0) return stretch_starts_.size();
      const ExitId exit = dominator.first_exit;
      if (exit < stretch_starts_[latest] ||
          (latest + 1 < stretch_starts_.size() && exit >= stretch_starts_[latest + 1]))
        latest = std::ranges::upper_bound(stretch_starts_, exit) - stretch_starts_.begin() - 1;
      return latest;
    };
    hung_starts_.resize(stretch_starts_.size() + 2);
    for (const ClusterDominator& dominator : dominators.subspan(1)) ++hung_starts_[group_of(dominator)];
    std::inclusive_scan(hung_starts_.begin(), hung_starts_.end(), hung_starts_.begin());

    BulkArray<ClusterId> clusters(dominators.size());
    for_each_live(times, clusters, [](ClusterId cluster, ClusterId& slot) { slot = cluster; });
    hung_ = BulkArray<HungHead>(dominators.size(), PageUse::InOrder);
    for (size_t time = dominators.size() - 1; time > 0; --time) {
      const ClusterDominator& dominator = dominators[time];
      hung_[--hung_starts_[group_of(dominator)]] = {clusters[time], dominator.first_exit, dominator.last_exit};
    }
  }

  std::span<const HungHead> hung_from(size_t group) const {
    return {hung_.data() + hung_starts_[group], hung_.data() + hung_starts_[group + 1]};
  }

  [[gnu::flatten]] void finish_stretch(size_t stretch, StretchTree& local) {
    local.lay_out(stretch);
    const auto fetch = [&](ClusterId cluster) {
      retained_by_cluster_.prefetch(cluster);
      prefetch(&tree_.head_parents_[cluster]);
    };
    local.find_dominators(hung_from(stretch), stretch_starts_[stretch], fetch, [&](ClusterId cluster, auto& dominator) {
      dominator.retained += retained_by_cluster_[cluster];
      tree_.head_parents_[cluster] = dominator.node;
    });
    // From the last object back, so each has its whole size before its parent gets it.
    uint64_t live = 0;
    ClusterId cluster = heads_.rank(clusters_.stretch(stretch).end) - 1;
    for (size_t position = local.objects.size(); position-- > 0;) {
      const auto [node, parent, retained] = local.objects[position];
      const bool is_head = parent == position;
      const bool is_live = is_live_.test(cluster);
      cluster -= is_head ? 1 : 0;
      if (!is_live) continue;
      StretchTree::Object& above = local.objects[parent];
      above.retained += retained;
      tree_.retained_.set(node, retained);
      tree_.near_parents_[node] = is_head ? kHead : static_cast<uint16_t>(above.node % kNodesPerStretch + 1);
      live += graph_.count_of(node);
    }
    live_objects_ += live;
  }

  void finish_roots() {
    const size_t stretches = clusters_.stretch_count();
    std::vector<ExitId> root_ends;
    for (ExitId end = stretch_starts_.back(); const Root& root : graph_.roots)
      root_ends.push_back(end += static_cast<ExitId>(root.targets.size()));
    for (const HungHead& head : hung_from(stretches)) {
      const auto root = std::ranges::upper_bound(root_ends, head.first_exit) - root_ends.begin();
      tree_.head_parents_[head.cluster] = tree_.node_of_root(root);
    }
    for (const HungHead& head : hung_from(stretches + 1)) tree_.head_parents_[head.cluster] = tree_.top_;
    tree_.head_parents_.back() = tree_.top_;
    for (NodeId node = graph_.node_count(); node <= tree_.top_; ++node) {
      tree_.near_parents_[node] = kHead;
      tree_.retained_.set(node, retained_by_cluster_[heads_.rank(node)]);
    }
  }

  const HeapGraph& graph_;
  const Clusters& clusters_;
  const RankedSet& heads_;
  const Work& work_;
  const Work quiet_;
  DominatorTree& tree_;
  std::vector<ExitId> stretch_starts_;
  /// Both by cluster.
  Bitset is_live_;
  TotalArray retained_by_cluster_;
  BulkArray<HungHead> hung_;
  std::vector<uint32_t> hung_starts_;
  std::atomic<uint64_t> live_objects_ = 0;
};

DominatorTree::DominatorTree(const HeapGraph& graph, const Work& work, NodeId stretch_size)
    : object_count_(graph.node_count()), top_(object_count_ + static_cast<NodeId>(graph.roots.size())) {
  Clusters clusters(graph, stretch_size, work);
  work.report(kStage, 0.1);
  Builder(graph, clusters, work, *this).run();
  heads_ = std::move(clusters).heads();
  native_ = NativeRetention(graph.native, top_, [&](NodeId node) { return parent(node); });
  weighs_native_ = native_[top_] >= kLeastNativeThatMatters;
}

DominatorTree::DominatorTree(const HeapGraph& graph, uint64_t live_objects, NativeRetention native)
    : object_count_(graph.node_count()),
      top_(object_count_ + static_cast<NodeId>(graph.roots.size())),
      live_objects_(live_objects),
      near_parents_(size_t{top_} + 1, PageUse::Sparse),
      head_parents_(size_t{top_} + 1, PageUse::Sparse),
      retained_(size_t{top_} + 1, PageUse::Sparse),
      native_(std::move(native)),
      weighs_native_(native_[top_] >= kLeastNativeThatMatters),
      is_excerpt_(true) {}

void DominatorTree::restore(NodeId node, NodeId parent, Bytes retained) {
  near_parents_[node] = parent == kNoNode ? kGarbage : kHead;
  head_parents_[node] = parent;
  retained_.set(node, retained);
}

Bytes DominatorTree::memory_bytes() const {
  return near_parents_.size() * sizeof(uint16_t) + retained_.memory_bytes() + heads_.memory_bytes() +
         head_parents_.size() * sizeof(NodeId);
}

}  // namespace heaproot
