// Turns the compiler's name for a type back into its true one. The compiler writes the assembly, the namespace and the
// nested names in a row, with an underscore for each character that is no letter or digit, and then the arguments:
// "S_P_CoreLib_System_Collections_Generic_Dictionary_2_Entry<String__Shop_Shop_Order>". That loses something, so the
// program's own metadata decides where it has the type, and other types' names elsewhere.
#pragma once

#include <map>
#include <set>

#include "dumpreader/aot/program_metadata.h"

namespace heaproot {

struct MangledParts {
  /// A type definition, or else "__Array" or "__MDArray".
  std::string_view head;
  std::vector<std::string_view> arguments;
  /// Of a multi-dimensional array.
  uint32_t rank = 0;
  bool is_pointer = false;
};

struct TypeDefinition {
  std::string assembly;
  /// Not empty.
  NestedNames names;
};

class Demangler {
 public:
  /// `assemblies` may be empty. `known_names` are all mangled names of the program's types.
  Demangler(const std::vector<ProgramAssembly>& assemblies, const std::vector<std::string_view>& known_names);

  /// Its views are into `mangled`. O(its length).
  MangledParts split(std::string_view mangled) const;
  TypeDefinition definition_of(std::string_view head) const;
  /// Those of `known_names`, each once.
  const std::set<std::string, std::less<>>& heads() const { return heads_; }

 private:
  struct Prefix {
    std::string assembly;
    std::string name_space;
    /// Empty unless it is a type's.
    NestedNames names;
  };

  bool starts_a_type(std::string_view text) const;
  void add_guessed_names(std::string_view head, size_t start, const std::string& name_space, NestedNames& names) const;

  /// Namespaces and types, by their mangled names.
  std::map<std::string, Prefix, std::less<>> prefixes_;
  std::set<std::string, std::less<>> heads_;
  /// What those start with, up to an underscore.
  std::set<std::string, std::less<>> first_words_;
};

}  // namespace heaproot
