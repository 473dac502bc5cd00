// What is in a collection: its keys and values, and what each retains.
#pragma once

#include "analysis/page.h"
#include "analysis/sets/sieve.h"

namespace heaproot {

struct ItemsQuery {
  /// An address, or a field as in `--held-by`, which stands for the largest collection that it holds.
  std::string collection;
  /// Their operands start with `key` or `value`.
  std::vector<std::string> where;
  std::optional<std::string> group_by;
  /// Rather than in the collection's own order.
  bool largest_first = false;
  bool show_values = false;
  /// Of the items, or with a grouping of the groups.
  Page page;
};

struct CollectionItems {
  /// A key or a value.
  struct Part {
    /// Only if values were asked for, or if it names a method, which is no secret.
    std::optional<Value> value;
    /// Empty for null, and if it is unknown.
    std::string type;
    /// kNoNode unless it is an object.
    NodeId node = kNoNode;
    /// Of a struct, by the objects that its fields refer to.
    Bytes retained = 0;
  };
  struct Item {
    /// In the collection's own order.
    uint64_t index = 0;
    /// Nothing in a list. Of a delegate, the method; the value is then its target.
    std::optional<Part> key;
    Part value;
  };

  /// The nodes are of its graph.
  std::shared_ptr<const LoadedHeap> heap;
  ItemsQuery query;
  NodeId collection = kNoNode;
  /// Nothing for garbage.
  std::optional<Bytes> retained;
  bool is_delegate = false;
  /// All its items, and those that meet the conditions.
  uint64_t count = 0;
  uint64_t matching = 0;
  std::vector<Item> items;
  /// Those on the page. Their bytes are what the items retain.
  std::vector<ValueGroup> groups;
  std::optional<Operand> grouping;
  size_t group_count = 0;
  /// How many collections the field holds, if one was given.
  size_t collections = 1;
  Warnings warnings;
};

Result<CollectionItems> list_collection(const std::string& input, const ItemsQuery& query,
                                        const AnalysisOptions& options);

}  // namespace heaproot
