// Which instances there are, and what they have in common: a set of objects, with its groups, size and paths.
#pragma once

#include "analysis/sets/selection.h"
#include "analysis/sets/set_measures.h"

namespace heaproot {

struct ObjectListQuery {
  SetQuery set;
  /// Of the objects, or with a grouping of the groups.
  Page page;
  /// Whether to leave out what needs a pass over the whole heap, unless that is known already.
  bool in_a_hurry = false;
};

struct ObjectList {
  struct Member {
    NodeId node = kNoNode;
    /// Nothing for garbage.
    std::optional<Bytes> retained;
    Bytes retained_native = 0;
    /// Only if values were asked for.
    std::optional<Value> value;
  };
  struct Path {
    /// Ends with the type of the first member.
    RetentionPath steps;
    uint64_t objects = 0;
    Bytes bytes = 0;
  };
  /// What takes longest to find.
  struct Holding {
    Freed retained;
    /// The few with the most members.
    std::vector<Path> paths;
    size_t path_count = 0;
  };

  /// The nodes are of its graph.
  std::shared_ptr<const LoadedHeap> heap;
  ObjectListQuery query;
  std::shared_ptr<const Selection> selection;
  uint64_t objects = 0;
  Bytes bytes = 0;
  /// With a grouping, the page applies to the groups and these are the first.
  std::vector<Member> members;
  /// The fields by which the first member could be grouped.
  std::vector<std::string> fields;
  /// Null only in a hurry.
  std::shared_ptr<const Holding> holding;
  Warnings warnings;
};

Result<ObjectList> list_objects(const std::string& input, const ObjectListQuery& query, const AnalysisOptions& options);
Result<ObjectList> list_objects(const std::shared_ptr<LoadedHeap>& heap, const ObjectListQuery& query,
                                const Work& work);
/// Whether the heap still has this set from an earlier question.
bool is_selected_already(const LoadedHeap& heap, const SetQuery& set);

}  // namespace heaproot
