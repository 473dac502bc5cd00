// How many objects and bytes each type has, and how much they retain.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/analysis_options.h"
#include "analysis/page.h"

namespace heaproot {

struct TypesQuery {
  enum class Order : uint8_t { Size, Count, Retained };

  /// Count garbage too, which needs no graph and gives no retained sizes.
  bool all = false;
  /// Empty for every type.
  std::string pattern;
  Order order = Order::Size;
  Page page;
};

struct TypeCounts {
  struct Sum {
    size_t types = 0;
    uint64_t objects = 0;
    Bytes bytes = 0;
  };

  std::string input;
  TypesQuery query;
  /// Those on the page.
  std::vector<TypeTotal> types;
  /// All that match the pattern, and those of them that are not on the page.
  Sum matching;
  Sum omitted;
  /// Of the whole heap, whatever the pattern. Both are 0 with `all`, which does not tell garbage apart.
  uint64_t garbage_objects = 0;
  Bytes garbage_bytes = 0;
  /// Of all that is counted as live: what no known root reaches.
  Bytes unknown_bytes = 0;
  /// Whether the input knows native blocks, and what live objects hold of them if that is enough to show.
  bool knows_native = false;
  std::optional<Bytes> native_to_show;
  Warnings warnings;
  /// See HeapLookup.
  std::optional<Hint> index_hint;
};

Result<TypeCounts> count_types(const std::string& input, const TypesQuery& query, const AnalysisOptions& options);

}  // namespace heaproot
