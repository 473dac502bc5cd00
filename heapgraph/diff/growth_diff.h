// What grew between heaps, and which field holds it. Only live objects count, and each of their bytes exactly once.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "base/work.h"
#include "heapgraph/diff/trend.h"
#include "heapgraph/ownership/ownership_tree.h"

namespace heaproot {

struct TypeChange {
  std::string name;
  std::string source_name;
  int64_t objects = 0;
  int64_t bytes = 0;
};

/// Another holder of the objects that a growth root gained.
struct Owner {
  std::string name;
  RetentionPath path;
};

/// A field whose holdings grew or shrank.
struct GrowthRoot {
  /// The field, with more to tell it by if it is the framework's, or if it holds much on another path too.
  std::string name;
  /// Empty for handles, stacks and the finalization queue.
  FieldName field;
  bool in_application = false;
  RootKind root_kind = RootKind::Other;
  RootTier tier = RootTier::Precise;
  /// From the root, through the field, to the type that piles up.
  RetentionPath path;
  std::vector<Owner> owners;
  const LeakShape* shape = nullptr;
  /// The nearest type of the application, beneath the field if possible. Empty if there is none.
  std::optional<TypeChange> application_type;
  Series bytes;
  Series objects;
  /// Empty unless they can be counted.
  Series entries;
  /// How many containers the entries are spread over, in the last heap.
  uint64_t containers = 1;
  Trend trend = Trend::Unknown;
  /// If a heap is a sample: how far the change of `bytes` may be off.
  std::optional<Bytes> error_bytes;
  /// By the size of their change.
  std::vector<TypeChange> types;
  /// The owner path that ends in the field.
  OwnerPathId blamed = kTopPath;
};

struct DiffOptions {
  /// At most this many of each list.
  size_t limit = SIZE_MAX;
  /// Smaller changes go to the remainder, as do those under `smallest_share` of all growth.
  Bytes smallest = 1;
  double smallest_share = 0;
};

/// The changes of `growth`, `shrinkage`, `look_alikes` and the remainder add up to that of `live_bytes`.
struct GrowthDiff {
  Series live_bytes;
  Series live_objects;
  /// Each sorted by the size of the change.
  std::vector<GrowthRoot> growth;
  std::vector<GrowthRoot> shrinkage;
  std::vector<GrowthRoot> look_alikes;
  int64_t remainder_bytes = 0;
  size_t remainder_fields = 0;
};

using GraphLoader = std::function<Result<std::shared_ptr<const HeapGraph>>(size_t position)>;

/// Assigns the objects of `count` heaps, at least two, oldest first. No more than two graphs exist at a time.
Result<OwnershipTree> assign_owners(size_t count, const GraphLoader& load, const Work& work);

GrowthDiff diff_ownership(const OwnershipTree& tree, const DiffOptions& options);

}  // namespace heaproot
