#include "heapgraph/dominators/cluster_dominators.h"

#include <array>

#include "base/memory_need.h"

namespace heaproot {
namespace {

/// The link-eval forest. Clusters are linked to their parents in the search, from the last to the first.
class Forest {
 public:
  explicit Forest(size_t size) : nodes_(size) {}

  void link(Time time, Time parent, SearchPlace semidominator) {
    nodes_[time].set(parent, semidominator);
    first_linked_ = time;
  }

  void prefetch_node(Time time) const { prefetch(&nodes_[time]); }
  void prefetch_ancestor(Time time) const { prefetch(&nodes_[nodes_[time].ancestor]); }

  /// The highest semidominator among the linked clusters from `time` upwards.
  SearchPlace evaluate(Time time) {
    Time highest = time;
    for (; nodes_[highest].ancestor >= first_linked_; highest = nodes_[highest].ancestor) path_.push_back(highest);
    const Time root = nodes_[highest].ancestor;
    SearchPlace best = nodes_[highest].best();
    for (; !path_.empty(); path_.pop_back()) {
      Node& node = nodes_[path_.back()];
      best = std::min(best, node.best());
      node.set(root, best);
    }
    return best;
  }

 private:
  /// In 12 bytes rather than 16.
  struct Node {
    Time ancestor;
    std::array<uint32_t, 2> place;

    SearchPlace best() const { return std::bit_cast<SearchPlace>(place); }
    void set(Time above, SearchPlace best) { *this = {above, std::bit_cast<std::array<uint32_t, 2>>(best)}; }
  };

  BulkArray<Node> nodes_;
  Time first_linked_ = UINT32_MAX;
  std::vector<Time> path_;
};

[[gnu::flatten]] void finish_semidominators(ClusterSearch& search) {
  constexpr uint32_t kAhead = 24;
  const BulkArray<uint32_t> first_source = std::move(search.first_source);
  const BulkArray<Time> sources = std::move(search.sources);
  Forest forest(search.entries.size());
  for (auto time = static_cast<Time>(search.entries.size() - 1); time > 0; --time) {
    SearchPlace& best = search.semidominators[time];
    for (uint32_t next = first_source[time + 1]; next-- > first_source[time] && best != SearchPlace::InTop;) {
      if (next >= kAhead) {
        forest.prefetch_node(sources[next - kAhead]);
        forest.prefetch_ancestor(sources[next - kAhead / 2]);
      }
      best = std::min(best, forest.evaluate(sources[next]));
    }
    forest.link(time, time_of(search.entries[time]), best);
  }
}

}  // namespace

BulkArray<ClusterDominator> find_cluster_dominators(ClusterSearch& search) {
  finish_semidominators(search);
  const BulkArray<SearchPlace> entries = std::move(search.entries);
  const BulkArray<SearchPlace> semidominators = std::move(search.semidominators);
  require_memory(sizeof(ClusterDominator) * entries.size());
  BulkArray<ClusterDominator> found(entries.size());
  for (Time time = 1; time < entries.size(); ++time) {
    // The dominator is the first place, from the entry up the tree of dominators, that is not below the semidominator.
    const Time limit = time_of(semidominators[time]);
    ClusterDominator own{time_of(entries[time]), exit_of(entries[time]), exit_of(entries[time])};
    while (own.time > limit) {
      Time below = own.time;
      while (found[below].far_ancestor > limit) below = found[below].far_ancestor;
      own = found[below];
    }
    if (own.time == limit) own.last_exit = std::max(own.last_exit, exit_of(semidominators[time]));

    // Myers's skew-binary jumps.
    const ClusterDominator& parent = found[own.time];
    const ClusterDominator& far = found[parent.far_ancestor];
    const bool spans_are_equal = parent.level - far.level == far.level - found[far.far_ancestor].level;
    own.level = parent.level + 1;
    own.far_ancestor = spans_are_equal ? far.far_ancestor : own.time;
    found[time] = own;
  }
  return found;
}

}  // namespace heaproot
