// Gives each type, link and root of a graph the origin of its assembly.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "heapgraph/origin/classifier.h"

namespace heaproot {

/// Of a Link, a TypeInfo or a Root.
void set_origin(auto& code, Origin origin) {
  code.in_application = origin == Origin::Application;
  code.in_library = origin == Origin::Library;
}

/// The dotted name in a source name: "Shop.Cart.Add" for "closure in Shop.Cart<T>.Add", "Shop.Cart" for
/// "Shop.Cart+Line[]".
std::string dotted_name_of(std::string_view source_name);

/// Marks all that names an assembly. One that `graph.assemblies` lacks is added, with `by_name`'s answer.
void mark_origins(HeapGraph& graph, const OriginClassifier& by_name);

/// For inputs that name the assemblies of objects' types only: finds that of any other type by its namespace.
class AssemblyGuesser {
 public:
  struct Guess {
    /// Empty if the namespace is in no assembly that has objects, or in some of different origins.
    std::string assembly;
    Origin origin = Origin::Framework;
  };

  /// After `mark_origins`. `by_name` must outlive it.
  AssemblyGuesser(const HeapGraph& graph, const OriginClassifier& by_name);

  /// `has_framework_name` says whether `is_framework_name` holds for the assembly, if that is known.
  Guess guess(std::string_view source_name, std::optional<bool> has_framework_name = std::nullopt) const;

 private:
  const OriginClassifier& by_name_;
  /// By each type's name and each namespace above it; first for the assemblies without a framework name. Nothing where
  /// origins differ.
  std::array<std::map<std::string, std::optional<Guess>, std::less<>>, 2> known_;
};

/// The table of assemblies for an input that has only their names.
std::vector<AssemblyOrigin> classify_by_names(std::span<const TypeInfo> types, const std::string& program);

/// For snapshots of versions 1 and 2, in which `in_application` is set for all that `is_framework_name` does not hold
/// for.
void recover_origins(HeapGraph& graph, const std::string& program);

}  // namespace heaproot
