// What grew between heaps, and which field holds it. Only live objects count, and each of their bytes exactly once.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "base/work.h"
#include "heapgraph/diff/code_sites.h"
#include "heapgraph/diff/trend.h"
#include "heapgraph/framework/known_holders.h"
#include "heapgraph/ownership/cleared_steps.h"

namespace heaproot {

struct TypeChange {
  std::string name;
  std::string source_name;
  int64_t objects = 0;
  int64_t bytes = 0;
  int64_t native = 0;
};

/// Another holder of the objects that a growth root gained.
struct Owner {
  std::string name;
  RetentionPath path;
  OwnerPathId id = kTopPath;
};

/// The fewest fields to clear, so that what a growth root holds in the last heap is freed.
struct Cut {
  /// Each is a pattern for `--without`.
  std::vector<std::string> fields;
  /// Found by marking the heap without them.
  Freed freed;
  /// Whether it is enough to empty what the root is named after.
  bool is_own_field = false;
};

/// Of a buffer that cannot grow.
struct FixedCapacity {
  uint64_t slots = 0;
  /// If the entries to come are as large as those so far.
  Bytes bytes_when_full = 0;
};

/// A field whose holdings grew or shrank.
struct GrowthRoot {
  /// The field, with more to tell it by if it is the framework's, or if it holds much on another path too.
  std::string name;
  /// The same for one leak in every process, build and runtime.
  std::string signature;
  /// Empty for handles, stacks and the finalization queue.
  FieldName field;
  /// The library's field in which things pile up, if `field` is the application's and owns that.
  FieldName container;
  bool in_application = false;
  RootKind root_kind = RootKind::Other;
  RootTier tier = RootTier::Precise;
  /// From the root, through the field, to the type that piles up.
  RetentionPath path;
  std::vector<Owner> owners;
  const LeakShape* shape = nullptr;
  /// Whether the shape is that of a known holder, rather than told from the kind of container.
  bool is_known_holder = false;
  std::optional<FixedCapacity> capacity;
  /// The nearest type of the application, beneath the field if possible. Empty if there is none.
  std::optional<TypeChange> application_type;
  Series bytes;
  Series objects;
  /// The native blocks that its objects hold. Empty unless every heap knows them.
  Series native;
  /// Empty unless they can be counted.
  Series entries;
  /// How many containers the entries are spread over, in the last heap.
  uint64_t containers = 1;
  Trend trend = Trend::Unknown;
  /// Whether `native` grew by the caches of a few objects, which are still within their known size.
  bool fills_native_cache = false;
  /// If it grew, lost that at once and grew again, as when its owner was replaced: what it has gained since. It is
  /// then a growth root of this size, even if it ends where it began.
  std::optional<int64_t> growth_since_restart;
  /// If a heap is a sample: how far the change of `bytes` may be off.
  std::optional<Bytes> error_bytes;
  /// By the size of their change.
  std::vector<TypeChange> types;
  /// The owner paths that end in the field, and in the container where things pile up.
  OwnerPathId blamed = kTopPath;
  OwnerPathId accumulation = kTopPath;
  /// The fields that were joined into this one, the largest few.
  std::vector<OwnerPathId> sources;
  /// See `DiffOptions::last`.
  std::optional<Cut> cut;
  /// Absent unless it grew and code was looked for.
  std::optional<CodeSites> sites;

  /// These three count native blocks too.
  Series weight() const;
  int64_t change() const { return change_of(bytes) + native_change(); }
  int64_t growth() const { return std::max(change(), growth_since_restart.value_or(INT64_MIN)); }

  int64_t native_change() const { return native.empty() ? 0 : change_of(native); }
  bool is_mostly_native() const { return std::abs(native_change()) > std::abs(change_of(bytes)); }

  /// Empty unless it grew, and where any advice would be a guess.
  std::string advice() const;
};

struct DiffOptions {
  /// At most this many of each list.
  size_t limit = SIZE_MAX;
  /// Smaller changes go to the remainder, as do those under `smallest_share` of all growth.
  Bytes smallest = 1;
  double smallest_share = 0;
  /// The user's known holders. The roots' shapes point into them.
  std::span<const KnownHolder> rules;
  /// If given, the `most_cuts` largest growth roots get their cuts. That marks this heap, which is the last.
  const AssignedHeap* last = nullptr;
  size_t most_cuts = 0;
  /// Whether a change that is smaller than its error bound goes to the remainder.
  bool drops_uncertain = false;
};

/// The changes of the `bytes` of `growth`, `shrinkage`, `look_alikes` and the remainder add up to that of `live_bytes`
/// and `unknown_bytes` together.
struct GrowthDiff {
  /// What known roots reach.
  Series live_bytes;
  Series live_objects;
  /// Of `live_bytes`, the buffers in pools.
  Series pooled_bytes;
  /// What only the lost root reaches, which may be live or garbage.
  Series unknown_bytes;
  /// Each sorted by the size of the change.
  std::vector<GrowthRoot> growth;
  std::vector<GrowthRoot> shrinkage;
  std::vector<GrowthRoot> look_alikes;
  int64_t remainder_bytes = 0;
  size_t remainder_fields = 0;
  /// Of those, the ones that seem to have grown, but by less than their error bounds. The largest first.
  std::vector<GrowthRoot> uncertain;
};

using GraphLoader = std::function<Result<std::shared_ptr<const HeapGraph>>(size_t position)>;

struct AssignedSeries {
  OwnershipTree tree;
  std::shared_ptr<const HeapGraph> last_graph;
  BulkArray<OwnerPathId> last_owner_paths;

  AssignedHeap last() const { return {*last_graph, last_owner_paths}; }
};

/// Assigns the objects of `count` heaps, at least two, oldest first. No more than two graphs exist at a time.
Result<AssignedSeries> assign_owners(size_t count, const GraphLoader& load, const Work& work);

GrowthDiff diff_ownership(const OwnershipTree& tree, const DiffOptions& options);

}  // namespace heaproot
