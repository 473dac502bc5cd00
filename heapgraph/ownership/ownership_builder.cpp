#include "heapgraph/ownership/ownership_builder.h"

#include <algorithm>
#include <queue>
#include <tuple>

#include "heapgraph/ownership/owner_assigner.h"
#include "heapgraph/ownership/service_chains.h"

namespace heaproot {
namespace {

/// Few grades, so that among paths that change about as much, the cost of the path decides.
constexpr uint8_t kMostUnsteady = 9;
/// A count is steady if it changes by no more than a few requests in flight would cause, or by under a hundredth.
constexpr uint64_t kSteadyChange = 4;
constexpr uint64_t kSteadyOneIn = 100;
constexpr uint64_t kBatchesBetweenReports = 1024;

/// 0 if a count stays about the same, and up to kMostUnsteady as it changes more.
uint8_t unsteadiness(uint64_t before, uint64_t after) {
  const auto [low, high] = std::minmax(before, after);
  const uint64_t change = high - low;
  if ((change <= kSteadyChange && change <= low) || change * kSteadyOneIn < high) return 0;
  return static_cast<uint8_t>(1 + change * (kMostUnsteady - 1) / high);
}

/// Within a phase. Statics come before handles, because they have names, and before thread statics, which often keep
/// whatever their thread used last. But a reference that only one end has must not take over what the others held all
/// along, or the move would look like growth.
enum class Stage : uint8_t { Static, SteadyElsewhere, StaticAtOneEnd, Elsewhere };

Stage stage_of(const PathStep& root, Access access, uint8_t unsteady) {
  if (root.tier != RootTier::Precise) return Stage::Static;
  if (root.is_service() || root.root_kind == RootKind::Static)
    return unsteady < kMostUnsteady ? Stage::Static : Stage::StaticAtOneEnd;
  return unsteady == 0 && access <= Access::Direct ? Stage::SteadyElsewhere : Stage::Elsewhere;
}

/// A queue that is due to be emptied. The smallest goes first.
struct Batch {
  Stage stage;
  Access access;
  uint8_t unsteadiness;
  bool framework_only;
  uint32_t cost;
  OwnerPathId path;

  auto operator<=>(const Batch&) const = default;
};

/// Roots of a later phase get only what those of earlier ones do not reach.
int phase_of(const Root& root) {
  const bool second = root.tier != RootTier::Precise && root.kind == RootKind::Other;
  return 2 * static_cast<int>(root.tier) + static_cast<int>(second);
}

/// A second host may come up beside the first, as between two tests. If more containers come and stay, they are the
/// leak, and their singletons must count for whatever keeps them.
bool containers_pile_up(uint64_t before, uint64_t after) { return after > std::max<uint64_t>(before, 1) + 1; }

}  // namespace

struct OwnershipBuilder::State {
  State(size_t heap_count, Work given) : work(std::move(given)), tree{.heap_count = heap_count}, router(tree) {}

  void assign(std::span<OwnerAssigner> assigners) {
    constexpr int kPhases = 6;
    has_had_batch.clear();
    for (int phase = 0; phase < kPhases; ++phase) {
      for (OwnerAssigner& assigner : assigners)
        assigner.enqueue_roots([&](const Root& root) { return phase_of(root) == phase; });
      for (schedule(assigners); !batches.empty(); schedule(assigners)) {
        const Batch batch = batches.top();
        batches.pop();
        if (assigners.size() == 2) {
          if (!has_had_batch[batch.path]) opening_unsteadiness[batch.path] = batch.unsteadiness;
          OwnerAssigner::assign_batches(assigners[0], assigners[1], batch.path, batch.access, work);
        } else {
          assigners[0].assign_batch(batch.path, batch.access);
        }
        has_had_batch[batch.path] = true;
        if (++batch_count % kBatchesBetweenReports == 0)
          work.report("Finding owners", assigners.front().share_assigned());
      }
    }
  }

  void schedule(std::span<OwnerAssigner> assigners) {
    known_unsteadiness.resize(tree.paths.size(), kMostUnsteady);
    opening_unsteadiness.resize(tree.paths.size(), kMostUnsteady);
    has_had_batch.resize(tree.paths.size());
    for (OwnerAssigner& assigner : assigners) {
      for (const Route filled : assigner.take_filled_queues()) {
        const std::vector<Measure>& measures = tree.paths[filled.path].measures;
        uint8_t& known = known_unsteadiness[filled.path];
        if (assigners.size() == 2) known = unsteadiness(measures.front().references, measures.back().references);
        const bool opens_as_at_ends = assigners.size() == 1 && !has_had_batch[filled.path];
        const uint8_t unsteady = opens_as_at_ends ? opening_unsteadiness[filled.path] : known;
        batches.push({stage_of(tree.root_of(filled.path), filled.access, unsteady), filled.access, unsteady,
                      unsteady > 0 && !is_application_path(filled.path), router.cost(filled.path), filled.path});
      }
    }
  }

  /// Passes `owners` on.
  BulkArray<OwnerPathId> add_native(const HeapGraph& graph, size_t position, BulkArray<OwnerPathId> owners) {
    lacks_native = lacks_native || (graph.node_count() > 0 && !graph.knows_native_blocks());
    const bool is_end = position == 0 || position + 1 == tree.heap_count;
    std::vector<NameId> names(graph.native.empty() ? 0 : graph.types.size(), kNoName);
    for (const auto& [node, blocks, bytes] : graph.native) {
      if (owners[node] == kTopPath) continue;
      OwnerPath& path = tree.paths[owners[node]];
      path.measures[position].native += bytes;
      NameId& name = names[graph.node_types[node]];
      if (name == kNoName) name = router.intern(graph.type_of(node));
      if (is_end) path.share_of(name).native[position == 0 ? 0 : 1] += bytes;
    }
    return owners;
  }

  void forget_native() {
    for (OwnerPath& path : tree.paths) {
      for (Measure& measure : path.measures) measure.native = 0;
      for (TypeShare& share : path.types) share.native = {};
    }
  }

  bool is_application_path(OwnerPathId path) const {
    while (path != kTopPath && !tree.step_of(path).in_application) path = tree.paths[path].parent;
    return path != kTopPath;
  }

  Work work;
  OwnershipTree tree;
  Router router;
  std::array<SharedTally, 2> shared;
  std::priority_queue<Batch, std::vector<Batch>, std::greater<>> batches;
  std::vector<uint8_t> known_unsteadiness;
  /// A path that leads back into itself is steady at first and unsteady later. The heaps between the ends must enter
  /// it at the same moment, or another field that refers to the same object would get all of it.
  std::vector<uint8_t> opening_unsteadiness;
  std::vector<bool> has_had_batch;
  uint64_t batch_count = 0;
  bool lacks_native = false;
  /// Decided once, for all heaps.
  std::optional<bool> singletons_are_roots;
};

OwnershipBuilder::OwnershipBuilder(size_t heap_count, Work work)
    : state_(std::make_unique<State>(heap_count, std::move(work))) {}
OwnershipBuilder::~OwnershipBuilder() = default;

BulkArray<OwnerPathId> OwnershipBuilder::add_ends(const HeapGraph& first, const HeapGraph& last) {
  std::array assigners = {
      OwnerAssigner(first, 0, state_->tree, state_->router, state_->shared),
      OwnerAssigner(last, state_->tree.heap_count - 1, state_->tree, state_->router, state_->shared)};
  const std::array singletons = {find_singletons(first), find_singletons(last)};
  state_->singletons_are_roots = !containers_pile_up(singletons[0].containers, singletons[1].containers);
  for (size_t end = 0; end < 2 && *state_->singletons_are_roots; ++end)
    assigners[end].assign_singletons(singletons[end]);
  state_->assign(assigners);
  state_->add_native(first, 0, assigners.front().take_owners());
  return state_->add_native(last, state_->tree.heap_count - 1, assigners.back().take_owners());
}

BulkArray<OwnerPathId> OwnershipBuilder::add(size_t position, const HeapGraph& graph) {
  std::array assigners = {OwnerAssigner(graph, position, state_->tree, state_->router, state_->shared)};
  const Singletons singletons = find_singletons(graph);
  if (state_->singletons_are_roots.value_or(!containers_pile_up(0, singletons.containers)))
    assigners.front().assign_singletons(singletons);
  state_->assign(assigners);
  return state_->add_native(graph, position, assigners.front().take_owners());
}

OwnershipTree OwnershipBuilder::finish() {
  SharedTally::move_into(state_->shared, state_->tree.paths);
  state_->tree.knows_native = !state_->lacks_native;
  if (state_->lacks_native) state_->forget_native();
  find_service_chains(state_->tree);
  return std::move(state_->tree);
}

}  // namespace heaproot
