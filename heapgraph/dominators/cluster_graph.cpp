#include "heapgraph/dominators/cluster_graph.h"

#include "base/memory_need.h"

namespace heaproot {
namespace {

[[gnu::flatten]] void add_stretch(const HeapGraph& graph, const Clusters& clusters, size_t stretch,
                                  ClusterWalker& walker, ClusterGraph& out) {
  const RankedSet& heads = clusters.heads();
  const auto [first, end] = clusters.stretch(stretch);
  ClusterId* const targets = out.targets.data();
  ClusterId cluster = heads.rank(first);
  ExitId next = out.stretch_starts[stretch];
  heads.for_each(first, end, [&](NodeId head) {
    out.first_exit[cluster] = next;
    Bytes bytes = 0;
    const auto enter = [&](NodeId node, uint32_t) {
      bytes += graph.sizes[node];
      return 0U;
    };
    walker.walk(head, 0, enter, [&](NodeId target, bool is_exit) {
      targets[next] = target;
      next += is_exit ? 1 : 0;
    });
    out.bytes.set(cluster++, bytes);
  });
  constexpr ExitId kAhead = 32;
  for (ExitId exit = out.stretch_starts[stretch]; exit < next; ++exit) {
    if (next - exit > kAhead) heads.prefetch(targets[exit + kAhead]);
    targets[exit] = heads.rank(targets[exit]);
  }
  std::fill(targets + next, targets + out.stretch_starts[stretch + 1], kNoCluster);
}

}  // namespace

ClusterGraph::ClusterGraph(const HeapGraph& graph, const Clusters& clusters, const Work& work) {
  const RankedSet& heads = clusters.heads();
  uint64_t exits = 0;
  for (size_t stretch = 0; stretch < clusters.stretch_count(); ++stretch) {
    stretch_starts.push_back(static_cast<ExitId>(exits));
    // One more, since each reference is written before it is known to be an exit.
    exits += clusters.most_exits(stretch) + 1;
  }
  stretch_starts.push_back(static_cast<ExitId>(exits));
  for (const Root& root : graph.roots) exits += root.targets.size() + 1;
  if (exits >= UINT32_MAX) throw std::bad_alloc();
  // What the search takes, as measured on the benchmark heaps.
  constexpr Bytes kLaterPerCluster = 32;
  require_memory(sizeof(ClusterId) * (exits + 2 * Bytes{heads.size()}), kLaterPerCluster * heads.size());
  first_exit = BulkArray<ExitId>(size_t{heads.size()} + 1);
  targets = BulkArray<ClusterId>(exits);
  bytes = TotalArray(heads.size(), PageUse::InOrder);

  std::vector<ClusterWalker> walkers(work.threads, {graph, clusters});
  Work{work.threads}.for_each("", clusters.stretch_count(), [&](size_t stretch, unsigned worker) {
    add_stretch(graph, clusters, stretch, walkers[worker], *this);
  });

  const ClusterId first_root = heads.rank(graph.node_count());
  ExitId next = stretch_starts.back();
  for (size_t root = 0; root < graph.roots.size(); ++root) {
    first_exit[first_root + root] = next;
    for (const NodeId target : graph.roots[root].targets) targets[next++] = heads.rank(target);
  }
  first_exit[top()] = next;
  for (ClusterId root = first_root; root < top(); ++root) targets[next++] = root;
  first_exit.back() = next;
}

}  // namespace heaproot
