// Why the objects of some types are alive: the owner paths that they are assigned to, with how many each holds.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/analysis_options.h"
#include "analysis/heaps/without.h"
#include "analysis/page.h"
#include "heapgraph/diff/code_sites.h"
#include "heapgraph/path_step.h"

namespace heaproot {

struct TypePathsQuery {
  /// See TypePattern.
  std::string pattern;
  Page page;
  bool with_sites = false;
};

struct TypePaths {
  /// Another path that refers to a group's objects, or to something that keeps them alive.
  struct OtherHolder {
    uint64_t references = 0;
    RetentionPath path;
  };

  /// The objects of one type on one owner path.
  struct Group {
    std::string type;
    std::string source_name;
    uint64_t objects = 0;
    Bytes bytes = 0;
    /// Ends with the type.
    RetentionPath path;
    /// Nothing if a sample has folded the object away.
    std::optional<Address> example;
    /// The few with the most references.
    std::vector<OtherHolder> other_holders;
    /// What the objects themselves point at. Nothing if the input does not know.
    std::optional<Bytes> native;
    std::optional<CodeSites> sites;
  };

  std::string input;
  std::string pattern;
  /// Those on the page, the one with the most objects first.
  std::vector<Group> groups;
  size_t offset = 0;
  /// These three are of all pages together.
  size_t group_count = 0;
  uint64_t live_objects = 0;
  uint64_t garbage_objects = 0;
  /// The live objects that are not on the page.
  uint64_t omitted_objects = 0;
  Warnings warnings;
  std::optional<ClearedPaths> cleared;
  /// See HeapLookup.
  std::optional<Hint> index_hint;
};

Result<TypePaths> find_type_paths(const std::string& input, const TypePathsQuery& query,
                                  const AnalysisOptions& options);

}  // namespace heaproot
