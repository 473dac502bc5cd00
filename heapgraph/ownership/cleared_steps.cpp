#include "heapgraph/ownership/cleared_steps.h"

#include <algorithm>
#include <bit>
#include <mutex>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "base/memory_need.h"
#include "heapgraph/names.h"
#include "heapgraph/sweep.h"

namespace heaproot {
namespace {

/// One bit for each of several clearings.
using Mask = uint32_t;
constexpr size_t kClearingsAtOnce = 31;

/// Tells for each reference which of up to 31 clearings remove it.
class ClearedReferences {
 public:
  ClearedReferences(const OwnershipTree& tree, const AssignedHeap& heap, std::span<const Clearing> clearings)
      : tree_(tree), heap_(heap), by_type_(heap.graph.types.size()) {
    std::map<OwnerPathId, Mask> masks;
    for (size_t index = 0; index < clearings.size(); ++index) {
      for (const OwnerPathId path : clearings[index]) masks[path] |= Mask{1} << index;
    }
    for (TypeId type = 0; type < heap.graph.types.size(); ++type)
      types_by_name_.emplace(heap.graph.types[type].source_name, type);
    for (const auto& [path, mask] : masks) add(path, mask);
  }

  bool concerns(NodeId node) const { return !by_type_[heap_.graph.node_types[node]].empty(); }

  Mask of_edge(NodeId node, EdgeId edge) const {
    Mask mask = 0;
    for (const Rule& rule : by_type_[heap_.graph.node_types[node]]) {
      if (rule.holder != heap_.owner_paths[node] || (rule.label && *rule.label != heap_.graph.labels[edge])) continue;
      if (!rule.only_leaving || heap_.owner_paths[heap_.graph.targets[edge]] != rule.holder) mask |= rule.mask;
    }
    return mask;
  }

  /// `step` is that of the root.
  Mask of_root(const PathStep& step, NodeId target) const {
    Mask mask = 0;
    for (const auto& [cleared, its_mask] : roots_) {
      const bool same_root = cleared->root_kind == step.root_kind && cleared->field == step.field &&
                             (cleared->role == StepRole::AnyStack || cleared->detail == step.detail);
      const bool same_type = cleared->holder == kNoName ||
                             tree_.types[cleared->holder].source_name == heap_.graph.type_of(target).source_name;
      mask |= same_root && same_type ? its_mask : 0;
    }
    return mask;
  }

 private:
  /// For the objects of one type.
  struct Rule {
    OwnerPathId holder = kTopPath;
    /// Nothing for all of their references.
    std::optional<Label> label;
    /// Whether references to a container's own structure stay.
    bool only_leaving = false;
    Mask mask = 0;
  };

  void add(OwnerPathId path, Mask mask) {
    const OwnerStep& step = tree_.step_of(path);
    if (step.kind == StepKind::Root && !step.is_service()) {
      roots_.emplace_back(&step, mask);
      return;
    }
    const OwnerPathId holder = step.is_service() ? path : tree_.paths[path].parent;
    for (const TypeShare& share : tree_.paths[holder].types) {
      const NamedType& named = tree_.types[share.type];
      if (step.holder != kNoName && named.identity != step.holder) continue;
      const auto [first, last] = types_by_name_.equal_range(named.source_name);
      for (auto entry = first; entry != last; ++entry) add_rules(step, entry->second, named, {holder, {}, false, mask});
    }
  }

  void add_rules(const OwnerStep& step, TypeId type, const NamedType& named, Rule rule) {
    if (step.is_service()) {
      by_type_[type].push_back(rule);
      return;
    }
    const std::vector<Link>& links = heap_.graph.types[type].links;
    for (size_t label = 0; label < links.size(); ++label) {
      const Link& link = links[label];
      bool same = false;
      if (step.kind == StepKind::Content && step.field.empty()) {
        const PathStep content = content_step(named.container.family, link).value_or(step_of(link));
        same = content.role == step.role && content.detail == step.detail;
      } else {
        same = step_of(link).field == step.field;
      }
      rule.label = static_cast<Label>(label);
      rule.only_leaving = step.kind == StepKind::Content;
      if (same) by_type_[type].push_back(rule);
    }
  }

  const OwnershipTree& tree_;
  const AssignedHeap& heap_;
  std::unordered_multimap<std::string_view, TypeId> types_by_name_;
  std::vector<std::vector<Rule>> by_type_;
  std::vector<std::pair<const OwnerStep*, Mask>> roots_;
};

/// For each path, whether its root is of an earlier tier than any that the clearings touch, so that its objects stay.
/// Empty if there is no such tier, or if a singleton, which takes its objects first, may hang from a later one.
std::vector<uint8_t> untouched_paths(const OwnershipTree& tree, std::span<const Clearing> clearings) {
  RootTier earliest = RootTier::Conservative;
  for (const OwnerPathId path : clearings | std::views::join) earliest = std::min(earliest, tree.root_of(path).tier);
  const auto is_late_service = [&](OwnerPathId root) {
    const OwnerStep& step = tree.step_of(root);
    return step.is_service() && (step.tier != RootTier::Precise || !tree.chains_to_services.contains(root));
  };
  if (earliest == RootTier::Precise || std::ranges::any_of(tree.paths[kTopPath].children, is_late_service)) return {};
  std::vector<uint8_t> untouched(tree.paths.size());
  for (OwnerPathId path = 1; path < untouched.size(); ++path)
    untouched[path] = tree.root_of(path).tier < earliest ? 1 : 0;
  return untouched;
}

/// First marks what is reached without any reference that a clearing removes. Only the rest can be freed, and each
/// object of the rest then gets a bit for each clearing under which it is still reached.
class FreedCounter {
 public:
  FreedCounter(const AssignedHeap& heap, const ClearedReferences& cleared, size_t count)
      : graph_(heap.graph), work_{heap.threads}, cleared_(cleared), count_(count), safe_(graph_.node_count()) {}

  /// Saves the search for these, which must include all that they refer to.
  void take_as_safe(std::span<const OwnerPathId> owner_paths, std::span<const uint8_t> is_safe_path) {
    work_.for_ranges(safe_.words().size(), [&](size_t first, size_t end, unsigned) {
      for (size_t node = first * 64; node < std::min(end * 64, owner_paths.size()); ++node)
        safe_.words()[node / 64] |= uint64_t{is_safe_path[owner_paths[node]]} << (node % 64);
    });
  }

  std::vector<Freed> run(RootTier last_tier) {
    mark_safe(last_tier);
    require_memory(sizeof(Mask) * graph_.node_count());
    kept_by_ = BulkArray<Mask>(graph_.node_count());
    // What most clearings keep comes first, so that few objects are visited again for further bits.
    for (const std::vector<Deferred>& starts : std::views::reverse(deferred_)) spread(starts);

    std::vector<Freed> freed(count_);
    const auto add = [&](Mask kept_by, Freed bytes) {
      for (size_t index = 0; index < count_ && kept_by != 0; ++index) {
        if ((kept_by >> index & 1) == 0)
          freed[index] = {freed[index].managed + bytes.managed, freed[index].native + bytes.native};
      }
    };
    for (const auto& of_worker : bytes_by_mask()) {
      for (const auto& [mask, bytes] : of_worker) add(mask, {bytes});
    }
    for (const NativeHolding& holding : graph_.native) add(kept_by_[holding.node], {0, holding.bytes});
    return freed;
  }

 private:
  /// The target of a removed reference from a safe object, with the clearings that leave the reference in place.
  using Deferred = std::pair<NodeId, Mask>;

  void mark_safe(RootTier last_tier) {
    std::mutex mutex;
    // Whether `node` is newly safe.
    const auto reach = [&](NodeId node, Mask removed_by) {
      if (removed_by == 0) return safe_.insert_shared(node);
      const std::lock_guard lock(mutex);
      deferred_[std::popcount(~removed_by)].emplace_back(node, ~removed_by);
      return false;
    };
    std::vector<NodeId> starts;
    for (const Root& root : graph_.roots) {
      if (root.tier > last_tier) continue;
      const PathStep step = step_of(root);
      std::ranges::copy_if(root.targets, std::back_inserter(starts),
                           [&](NodeId target) { return reach(target, cleared_.of_root(step, target)); });
    }
    Sweep(graph_, work_.threads).run(std::move(starts), [&](NodeId node, Sweep::Pending& pending) {
      for_each_edge(node, [&](NodeId target, Mask removed_by) {
        if (reach(target, removed_by)) pending.add(target);
      });
    });
  }

  void spread(std::span<const Deferred> starts) {
    // Whether `node` has gained a bit.
    const auto reach = [&](NodeId node, Mask mask) {
      const std::atomic_ref kept_by(kept_by_[node]);
      if (safe_.test(node) || (mask & ~kept_by.load(std::memory_order_relaxed)) == 0) return false;
      kept_by.fetch_or(mask);
      return true;
    };
    std::vector<NodeId> nodes;
    for (const auto& [node, mask] : starts) {
      if (reach(node, mask)) nodes.push_back(node);
    }
    Sweep(graph_, work_.threads).run(std::move(nodes), [&](NodeId node, Sweep::Pending& pending) {
      const Mask own = std::atomic_ref(kept_by_[node]).load();
      for (const NodeId target : graph_.references(node) | std::views::take(16)) prefetch(&kept_by_[target]);
      for_each_edge(node, [&](NodeId target, Mask removed_by) {
        if (reach(target, own & ~removed_by)) pending.add(target);
      });
    });
  }

  /// Calls `visit(target, the clearings that remove the reference)`.
  template <typename Visit>
  void for_each_edge(NodeId node, Visit visit) const {
    const bool concerned = cleared_.concerns(node);
    for (EdgeId edge = graph_.first_edge[node], end = graph_.first_edge[node + 1]; edge < end; ++edge)
      visit(graph_.targets[edge], concerned ? cleared_.of_edge(node, edge) : 0);
  }

  /// For each thread.
  std::vector<std::unordered_map<Mask, Bytes>> bytes_by_mask() const {
    std::vector<std::unordered_map<Mask, Bytes>> sums(work_.threads);
    work_.for_ranges(graph_.node_count(), [&](size_t first, size_t end, unsigned worker) {
      Mask latest = 0;
      Bytes bytes = 0;
      for (size_t node = first; node < end; ++node) {
        if (kept_by_[node] == 0) continue;
        if (kept_by_[node] != latest) sums[worker][std::exchange(latest, kept_by_[node])] += std::exchange(bytes, 0);
        bytes += graph_.sizes[node];
      }
      sums[worker][latest] += bytes;
    });
    return sums;
  }

  const HeapGraph& graph_;
  Work work_;
  const ClearedReferences& cleared_;
  size_t count_;
  Bitset safe_;
  /// 0 for what is safe, and for garbage. The others have at least the bit that no clearing has.
  BulkArray<Mask> kept_by_;
  /// By how many clearings leave the reference in place.
  std::array<std::vector<Deferred>, kClearingsAtOnce + 1> deferred_;
};

}  // namespace

std::vector<Freed> freed_by(const OwnershipTree& tree, const AssignedHeap& heap, RootTier last_tier,
                            std::span<const Clearing> clearings) {
  std::vector<Clearing> distinct;
  for (const Clearing& clearing : clearings) {
    if (!clearing.empty() && std::ranges::count(distinct, clearing) == 0) distinct.push_back(clearing);
  }
  std::vector<Freed> by_distinct;
  for (size_t first = 0; first < distinct.size(); first += kClearingsAtOnce) {
    const auto some = std::span(distinct).subspan(first, std::min(kClearingsAtOnce, distinct.size() - first));
    const ClearedReferences cleared(tree, heap, some);
    FreedCounter counter(heap, cleared, some.size());
    if (const std::vector<uint8_t> untouched = untouched_paths(tree, some); !untouched.empty())
      counter.take_as_safe(heap.owner_paths, untouched);
    std::ranges::copy(counter.run(last_tier), std::back_inserter(by_distinct));
  }
  std::vector<Freed> freed;
  for (const Clearing& clearing : clearings)
    freed.push_back(clearing.empty() ? Freed() : by_distinct[std::ranges::find(distinct, clearing) - distinct.begin()]);
  return freed;
}

void clear_steps(const OwnershipTree& tree, std::span<const OwnerPathId> owner_paths, const Clearing& clearing,
                 HeapGraph& graph) {
  const AssignedHeap heap{graph, owner_paths};
  const ClearedReferences cleared(tree, heap, {&clearing, 1});
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    if (!cleared.concerns(node)) continue;
    for (EdgeId edge = graph.first_edge[node]; edge < graph.first_edge[node + 1]; ++edge) {
      if (cleared.of_edge(node, edge) != 0) graph.targets[edge] = node;
    }
  }
  // A static lies in one of the runtime's arrays, which are roots of their own, so one such slot goes with each.
  std::unordered_multiset<NodeId> values_of_statics;
  for (Root& root : graph.roots) {
    const PathStep step = step_of(root);
    std::erase_if(root.targets, [&](NodeId target) {
      const bool is_cleared = cleared.of_root(step, target) != 0;
      if (is_cleared && !step.field.empty()) values_of_statics.insert(target);
      return is_cleared;
    });
  }
  for (const Root& root : graph.roots) {
    if (root.kind != RootKind::Other || root.tier != RootTier::Runtime) continue;
    for (const NodeId array : root.targets) {
      for (EdgeId edge = graph.first_edge[array]; edge < graph.first_edge[array + 1]; ++edge) {
        if (values_of_statics.extract(graph.targets[edge])) graph.targets[edge] = array;
      }
    }
  }
}

}  // namespace heaproot
