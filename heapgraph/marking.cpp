#include "heapgraph/marking.h"

#include "heapgraph/sweep.h"

namespace heaproot {

Bitset live_nodes(const HeapGraph& graph, const Work& work) {
  Bitset live(graph.node_count());
  mark_from(graph, targets_of_roots(graph, [](const Root&) { return true; }), live, work);
  return live;
}

void mark_from(const HeapGraph& graph, std::vector<NodeId> starts, Bitset& marked, const Work& work) {
  std::erase_if(starts, [&](NodeId node) { return !marked.insert(node); });
  Sweep(graph, work.threads).run(std::move(starts), [&](NodeId node, Sweep::Pending& pending) {
    for (const NodeId target : graph.references(node)) {
      if (marked.insert_shared(target)) pending.add(target);
    }
  });
}

Bitset freed_without(const HeapGraph& graph, const Bitset& removed, const Work& work) {
  Bitset seen(graph.node_count());
  Bitset freed(graph.node_count());
  for (const RootTier tier : {RootTier::Precise, RootTier::Runtime, RootTier::Conservative}) {
    work.report("Finding what they retain", static_cast<double>(tier) / 3);
    std::vector<NodeId> starts = targets_of_roots(graph, [&](const Root& root) { return root.tier == tier; });
    std::erase_if(starts, [&](NodeId node) { return !seen.insert(node); });
    Bitset met(graph.node_count());
    const auto follow = [&](NodeId node, Sweep::Pending& pending) {
      for (const NodeId target : graph.references(node)) {
        if (seen.insert_shared(target)) pending.add(target);
      }
    };
    Sweep(graph, work.threads).run(std::exchange(starts, {}), [&](NodeId node, Sweep::Pending& pending) {
      removed.test(node) ? void(met.insert_shared(node)) : follow(node, pending);
    });
    for (size_t word = 0; word < met.words().size(); ++word)
      for_each_bit(met.words()[word], static_cast<NodeId>(word * 64), [&](NodeId node) { starts.push_back(node); });
    const Bitset before = seen.copy();
    Sweep(graph, work.threads).run(std::move(starts), follow);
    for (size_t word = 0; word < met.words().size(); ++word)
      freed.words()[word] |= met.words()[word] | (seen.words()[word] & ~before.words()[word]);
  }
  return freed;
}

std::vector<NodeId> targets_of_roots(const HeapGraph& graph, const std::function<bool(const Root&)>& chosen) {
  std::vector<NodeId> targets;
  for (const Root& root : graph.roots) {
    if (chosen(root)) targets.insert(targets.end(), root.targets.begin(), root.targets.end());
  }
  return targets;
}

}  // namespace heaproot
