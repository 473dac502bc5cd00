// A retention path says why an object is alive: it starts at a GC root and follows references to the object. Logic
// looks at a step's kind and role. step_labels.h has the words for it.
#pragma once

#include <string>
#include <vector>

#include "heapgraph/heap_graph.h"

namespace heaproot {

/// A field, spelt as in the source.
struct FieldName {
  std::string declaring_type;
  /// Dotted if it leads into a struct: "_token._source".
  std::string name;

  bool empty() const { return name.empty(); }
  /// "Shop.Cart._items".
  std::string full() const { return declaring_type.empty() ? name : declaring_type + "." + name; }

  auto operator<=>(const FieldName&) const = default;
};

enum class StepKind : uint8_t {
  /// A static, a kind of handle, a stack or one of the runtime's tables.
  Root,
  /// A field of the object that the path has reached.
  Field,
  /// A static of a collectible type, which lives only as long as the type is loaded.
  CollectibleStatic,
  /// From a key to its value in the ConditionalWeakTable that `field` holds.
  WeakTableValue,
  /// From a container to what it holds, with the container's private fields left out.
  Content,
  /// No reference: it names the type that the step before it leads to.
  Type,
};

/// What sets a content step or a root apart from others of its kind.
enum class StepRole : uint8_t {
  None,
  Element,
  Key,
  Value,
  Handler,
  Callback,
  CallbackState,
  CapturedContext,
  Continuation,
  Antecedent,
  TaskResult,
  Waiter,
  /// From a linked token source to its entry in the source that it listens to.
  Registration,
  /// The value of a dependent handle whose table is unknown.
  DependentHandle,
  /// From an instance to what keeps its collectible type loaded.
  CollectibleType,
  /// A container's field that the catalogue has no role for. `detail` names it.
  OtherMember,
  /// The stacks of all threads, taken as one root.
  AnyStack,
  FrozenHeap,
  /// The root that stands in for those that a damaged dump has lost.
  LostRoots,
  /// A singleton of a dependency injection container. The step is a root where only owners matter, and a type in a
  /// chain from a GC root.
  Singleton,
  /// The same for the container itself and its root scope.
  RootScope,
  /// In a route only: from a scope to a service that it has made.
  Scope,
};

struct PathStep {
  StepKind kind = StepKind::Root;
  StepRole role = StepRole::None;
  /// Empty for a root that is no static, and for content unless it is a field of one of the application's structs.
  FieldName field;
  /// Of a root without a field, its description. Of content, the way on into a struct. Of a type, its source name.
  std::string detail;
  /// Whether the application declares the field, rather than the framework.
  bool in_application = false;
  /// Whether the step is taken again and again, along a chain of objects.
  bool repeats = false;
  /// Whether the field is readonly, and so refers to the same object for as long as its holder lives.
  bool is_readonly = false;
  /// These two are for roots only.
  RootKind root_kind = RootKind::Other;
  RootTier tier = RootTier::Precise;
  /// Of a stack: the method whose frame holds the next object, if known. No pattern matches it.
  std::string method;

  /// Whether it is a named reference that is no field of the object that it starts from.
  bool is_attached() const { return kind == StepKind::CollectibleStatic || kind == StepKind::WeakTableValue; }
  bool is_through_dependent_handle() const {
    return kind == StepKind::WeakTableValue || role == StepRole::DependentHandle;
  }
  bool is_service() const { return role == StepRole::Singleton || role == StepRole::RootScope; }
  /// Whether it holds its objects only while some code runs: a stack, a thread's static, an async method's local.
  bool is_passing() const;

  auto operator<=>(const PathStep&) const = default;
};

/// Starts with a root.
using RetentionPath = std::vector<PathStep>;

PathStep step_of(const Root& root);
/// With the method that holds `target`.
PathStep step_of(const Root& root, NodeId target);
/// The reference as it is in the heap, whether or not it is part of a container's private structure.
PathStep step_of(const Link& link);
PathStep type_step(std::string source_name);

}  // namespace heaproot
