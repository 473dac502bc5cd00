#include "heapgraph/diff/shape_recognition.h"

#include <algorithm>

namespace heaproot {
namespace {

/// One or two locals of a type come and go by chance. More of them mean more threads.
constexpr uint64_t kFewLocals = 2;

const LeakShape& shape_of_container(const OwnershipTree& tree, OwnerPathId id) {
  const OwnerPath& path = tree.paths[id];
  const NameId type = path.main_type();
  if (type == kNoName) return shapes::kObjects;
  const Family family = tree.types[type].container.family;
  const bool is_buffer =
      (family == Family::Array && path.children.empty()) || tree.types[type].name == well_known::kString;
  return is_buffer ? shapes::kBuffer : *known_family(family).shape;
}

const LeakShape* pool_on_path(const OwnershipTree& tree, OwnerPathId path) {
  for (const OwnerPathId above : tree.lineage(path)) {
    const OwnerStep& step = tree.step_of(above);
    if (const LeakShape* pool = step.in_application ? nullptr : known_pool(step.field)) return pool;
  }
  return nullptr;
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
      return more_unlinked_targets && last.direct_objects > kFewLocals ? &shapes::kThreads : nullptr;
    case RootKind::Handle: return more_targets ? &shapes::kHandles : nullptr;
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
  if (const LeakShape* pool = pool_on_path(tree, accumulation)) return *pool;
  if (step.kind == StepKind::Root && step.root_kind == RootKind::Other) {
    if (step.role == StepRole::LostRoots) return shapes::kLost;
    return step.role == StepRole::FrozenHeap ? shapes::kLiterals : shapes::kRuntimeTables;
  }
  if (const LeakShape* code = shape_of_loaded_code(tree, numerous)) return *code;
  if (const LeakShape* known = known_leak(step.field)) return *known;
  if (step.is_through_dependent_handle() && accumulation == blamed) return shapes::kWeakTable;
  if (const LeakShape* root = step.kind == StepKind::Root ? shape_of_root(tree, blamed, accumulation) : nullptr)
    return *root;

  const OwnerPath& path = tree.paths[accumulation];
  if (is_whole(tree.step_of(accumulation), StepRole::Continuation)) return shapes::kContinuations;
  if (path.chain_step != 0) return shapes::kChain;
  if (is_whole(tree.step_of(accumulation), StepRole::Value) &&
      &shape_of_container(tree, path.parent) == &shapes::kThreadStatic)
    return shapes::kThreadStatic;
  return shape_of_container(tree, accumulation);
}

bool is_pooled(const OwnershipTree& tree, OwnerPathId path) { return pool_on_path(tree, path) != nullptr; }

}  // namespace heaproot
