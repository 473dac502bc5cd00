// Chooses a set of objects: by type, by holder, by thread, and by what `--where` says of each.
#pragma once

#include "analysis/sets/sieve.h"

namespace heaproot {

struct SetQuery {
  /// See TypePattern.
  std::string type = "*";
  /// See PathPattern. Empty for any.
  std::string held_by;
  /// The id of the thread whose stack refers to them.
  std::optional<uint32_t> thread;
  std::vector<std::string> where;
  std::optional<std::string> group_by;
  bool with_garbage = false;
  bool show_values = false;

  /// Equal for queries that choose the same objects and groups.
  std::string key() const;
};

struct Selection {
  ObjectSet members;
  /// With a grouping alone. A group's `first` is a node.
  std::vector<ValueGroup> groups;
  std::optional<Operand> grouping;
  Warnings warnings;
};

Result<Selection> select_objects(const LoadedHeap& heap, const SetQuery& query, const Work& work);

/// The live objects of the types for which `chosen` holds, or all of them.
ObjectSet instances_where(const LoadedHeap& heap, const std::function<bool(const TypeInfo&)>& chosen, bool with_garbage,
                          const Work& work);

}  // namespace heaproot
