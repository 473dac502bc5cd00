#include "heapgraph/diff/shape_recognition.h"

#include <algorithm>

#include "heapgraph/diff/subtree_sizes.h"

namespace heaproot {
namespace {

/// The thread pool adds a few threads under load, and lets them go again.
constexpr int64_t kFewestPilingThreads = 20;

const LeakShape& shape_of_container(const OwnershipTree& tree, OwnerPathId id) {
  const OwnerPath& path = tree.paths[id];
  const NameId type = path.main_type();
  if (type == kNoName) return shapes::kObjects;
  const Family family = tree.types[type].container.family;
  const bool is_buffer =
      (family == Family::Array && path.children.empty()) || tree.types[type].name == well_known::kString;
  return is_buffer ? shapes::kBuffer : *known_family(family).shape;
}

/// More locals of one type mean more threads only if the heap has that many more Thread objects. Otherwise they are
/// the work that happened to be in flight.
bool are_threads_piling_up(const OwnershipTree& tree, int64_t new_locals) {
  int64_t new_threads = 0;
  for (const OwnerPath& path : tree.paths) {
    for (const TypeShare& share : path.types)
      new_threads += tree.types[share.type].name == well_known::kThread ? change_of(share.count) : 0;
  }
  return new_threads >= kFewestPilingThreads && new_threads * 2 >= new_locals;
}

/// The runtime and the libraries have handles of their own, to threads, sockets and pending operations.
bool may_be_applications_handle(const OwnershipTree& tree, OwnerPathId root) {
  const NamedType& target = tree.types[tree.step_of(root).holder];
  const bool is_data = target.container.family != Family::None || target.name == well_known::kString;
  return tree.step_of(root).tier == RootTier::Precise &&
         (target.in_application || (is_data && target.container.family != Family::Task));
}

const LeakShape* shape_of_loaded_code(const OwnershipTree& tree, std::span<const NameId> numerous) {
  const auto any = [&](auto test) {
    return std::ranges::any_of(numerous, [&](NameId type) { return test(tree.types[type]); });
  };
  if (!any([](const NamedType& type) { return type.is_load_context || type.name == well_known::kLoaderAllocator; }))
    return nullptr;
  return any([](const NamedType& type) { return type.is_emitted; }) ? &shapes::kDynamicAssemblies
                                                                    : &shapes::kLoadContexts;
}

/// Null unless the kind of root says more than the container that it holds.
const LeakShape* shape_of_root(const OwnershipTree& tree, OwnerPathId root, OwnerPathId accumulation) {
  const OwnerPath& path = tree.paths[accumulation];
  const Measure& last = path.measures.back();
  const bool more_targets = accumulation == root && path.measures.front().direct_objects != last.direct_objects;
  const bool more_unlinked_targets = more_targets && path.chain_step == 0;
  switch (tree.step_of(root).root_kind) {
    case RootKind::Finalizer: return &shapes::kFinalizer;
    case RootKind::ThreadStatic: return &shapes::kThreadStatic;
    case RootKind::Stack:
      if (!more_unlinked_targets) return nullptr;
      return are_threads_piling_up(tree, change_of(ends_of(path, &Measure::direct_objects))) ? &shapes::kThreads
                                                                                             : &shapes::kInFlight;
    case RootKind::Handle:
      if (!more_targets) return nullptr;
      return may_be_applications_handle(tree, root) ? &shapes::kHandles : &shapes::kRuntimeHandles;
    // One static has one value, so these are statics of one name in many assemblies.
    case RootKind::Static: return more_unlinked_targets && last.references > 1 ? &shapes::kDynamicAssemblies : nullptr;
    case RootKind::Other: break;
  }
  return nullptr;
}

bool is_whole(const PathStep& step, StepRole role) { return step.role == role && step.detail.empty(); }

}  // namespace

const LeakShape& recognise_shape(const OwnershipTree& tree, OwnerPathId blamed, OwnerPathId accumulation,
                                 std::span<const NameId> numerous) {
  const OwnerStep& step = tree.step_of(blamed);
  const bool is_gc_root = step.kind == StepKind::Root && !step.is_service();
  if (const KnownPool* pool = tree.paths[blamed].pool) return *pool->shape;
  if (tree.paths[blamed].is_left_in_pool && accumulation == blamed) return shapes::kLeftInPool;
  if (is_gc_root && step.root_kind == RootKind::Other) {
    if (step.role == StepRole::LostRoots) return shapes::kLost;
    return step.role == StepRole::FrozenHeap ? shapes::kLiterals : shapes::kRuntimeTables;
  }
  if (const LeakShape* code = shape_of_loaded_code(tree, numerous)) return *code;
  if (step.is_through_dependent_handle() && accumulation == blamed) return shapes::kWeakTable;
  if (const LeakShape* root = is_gc_root ? shape_of_root(tree, blamed, accumulation) : nullptr) return *root;

  const OwnerPath& path = tree.paths[accumulation];
  if (is_whole(tree.step_of(accumulation), StepRole::Continuation)) return shapes::kContinuations;
  if (path.chain_step != 0) return shapes::kChain;
  if (is_whole(tree.step_of(accumulation), StepRole::Value) &&
      &shape_of_container(tree, path.parent) == &shapes::kThreadStatic)
    return shapes::kThreadStatic;
  return shape_of_container(tree, accumulation);
}

bool is_pooled(const OwnershipTree& tree, OwnerPathId path) { return tree.paths[path].pool != nullptr; }

}  // namespace heaproot
