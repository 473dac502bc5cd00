// Names of CoreCLR's types, from their assemblies' metadata, in the two spellings of TypeSystem.
#pragma once

#include <string>
#include <unordered_map>

#include "dumpreader/clr/assemblies.h"
#include "dumpreader/clr/method_table.h"
#include "dumpreader/clr/type_spelling.h"

namespace heaproot {

/// Of every type for which `MethodTable::is_continuation` holds.
inline constexpr std::string_view kContinuationName = "System.Runtime.CompilerServices.Continuation+(state)";

class TypeNames {
 public:
  TypeNames(const MethodTables& types, Assemblies& assemblies) : types_(types), assemblies_(assemblies) {}

  /// `handle` is a MethodTable or a TypeDesc. Without metadata, a type is named by its assembly and token.
  const std::string& of(Address handle) { return cached(handle, 0); }

  std::string source_name(Address handle) { return spell(handle, NameStyle::Source, 0); }

  const Assembly& assembly_of(const MethodTable& type);

 private:
  const std::string& cached(Address handle, int depth);
  std::string spell(Address handle, NameStyle spelling, int depth);
  std::string spell_part(Address handle, NameStyle spelling, int depth);
  std::string spell_type_desc(Address type_desc, int depth);
  std::string spell_array(const MethodTable& array, NameStyle spelling, int depth);
  std::string spell_definition(const MethodTable& type, NameStyle spelling, int depth);

  const MethodTables& types_;
  Assemblies& assemblies_;
  std::unordered_map<Address, std::string> names_;
  std::unordered_map<Address, std::string> source_names_;
};

/// "System.Collections.Generic.List`1+Enumerator": what a TypeDef and every TypeRef to it have in common.
std::optional<std::string> definition_name(const Metadata& metadata, Metadata::Table table, uint32_t row);

/// A MethodDef as its source would name it: "Shop.Cart.Add", "async Shop.Cart.SaveAsync", "lambda in Shop.Cart.Add".
std::optional<std::string> source_method_name(const Metadata& metadata, uint32_t type_row, uint32_t method_row);

/// A TypeDef as `TypeNames::source_name` spells it, but without generic arguments.
std::optional<std::string> source_definition_name(const Metadata& metadata, uint32_t row);

}  // namespace heaproot
