// One object up close: its fields, what it refers to and what refers to it.
#pragma once

#include "analysis/heaps/loaded_heap.h"
#include "analysis/heaps/object_values.h"
#include "analysis/page.h"
#include "analysis/values/value.h"
#include "heapgraph/path_step.h"

namespace heaproot {

struct ObjectQuery {
  /// Of the object, or of any byte in it.
  Address address = 0;
  bool show_values = false;
  Page references;
  Page referrers;
};

struct ObjectDetails {
  struct Object {
    NodeId node = kNoNode;
    /// Nothing for garbage.
    std::optional<Bytes> retained;
    /// Only if values were asked for, and never of a referrer.
    std::optional<ObjectContents> contents;
    Bytes retained_native = 0;
    /// Under the same conditions, for an object without `contents`: as C# would show it.
    std::optional<Value> value;
  };

  /// What alone keeps the object alive: another object, a root, or with neither, several roots together.
  struct Dominator {
    std::optional<NodeId> object;
    std::optional<PathStep> root;
  };

  struct ReferenceField {
    std::string name;
    /// Nothing if the field is null.
    std::optional<Object> target;
  };

  struct ScalarField {
    std::string name;
    std::string type;
    /// Nothing unless values were asked for and this one can be read.
    std::optional<ScalarValue> value;
  };

  /// A field that is an enum, a character or a struct, as C# would show it.
  struct SpeltField {
    std::string name;
    std::string type;
    Value value;
  };
  /// The object at the other end of a reference.
  struct Neighbour {
    Object object;
    PathStep via;
  };

  struct Neighbours {
    std::vector<Neighbour> page;
    size_t total = 0;
    size_t offset = 0;
  };

  /// The nodes are of its graph.
  std::shared_ptr<const LoadedHeap> heap;
  bool has_values = false;
  Object object;
  /// Nothing for garbage.
  std::optional<Dominator> dominator;
  /// Of an array.
  std::optional<uint64_t> length;
  /// Of a collection.
  std::optional<uint32_t> entries;
  std::vector<ReferenceField> reference_fields;
  std::vector<ScalarField> scalar_fields;
  /// Empty unless values were asked for. The other lists have a struct's fields too, after its name and a dot.
  std::vector<SpeltField> spelt_fields;
  Neighbours references;
  /// The live ones first.
  Neighbours referrers;
  /// Those that refer to the object directly.
  std::vector<PathStep> roots;
  Warnings warnings;
  /// See HeapLookup.
  std::optional<Hint> index_hint;
};

/// O(nodes + edges), to find the referrers.
Result<ObjectDetails> describe_object(const std::string& input, const ObjectQuery& query,
                                      const AnalysisOptions& options);

}  // namespace heaproot
