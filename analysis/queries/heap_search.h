// Finds a word anywhere in a heap: in the names of types, fields and methods on stacks, and in strings.
#pragma once

#include "analysis/queries/object_list.h"

namespace heaproot {

struct SearchQuery {
  /// A part of a name or a string in any case, in which * stands for any text. Or an address.
  std::string text;
  bool show_values = false;
  /// The most of each kind.
  size_t limit = SIZE_MAX;
  /// Whether to leave the strings out, unless they have been searched already.
  bool in_a_hurry = false;
};

struct SearchAnswer {
  struct Type {
    std::string name;
    /// Garbage included.
    uint64_t objects = 0;
  };
  struct Field {
    std::string name;
    /// What is assigned to it, and beneath it.
    Bytes bytes = 0;
  };
  struct Frame {
    std::string method;
    std::vector<uint32_t> threads;
  };
  template <typename Match>
  struct Matches {
    /// The largest first.
    std::vector<Match> first;
    uint64_t count = 0;
  };

  std::shared_ptr<const LoadedHeap> heap;
  SearchQuery query;
  /// The object that covers the text, if that is an address.
  std::optional<NodeId> object;
  Matches<Type> types;
  Matches<Field> fields;
  Matches<Frame> frames;
  /// Nothing if they were not searched.
  std::optional<ObjectList> strings;
  bool strings_are_pending = false;
};

Result<SearchAnswer> search_heap(const std::string& input, const SearchQuery& query, const AnalysisOptions& options);

}  // namespace heaproot
