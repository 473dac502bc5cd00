// Names of types, spelt as ClrMD spells them: `System.Collections.Generic.Dictionary<System.Int32,
// Shop.Order>+Entry[]`.
#pragma once

#include <string>
#include <unordered_map>

#include "dumpreader/clr/assemblies.h"
#include "dumpreader/clr/method_table.h"

namespace heaproot {

class TypeNames {
 public:
  TypeNames(const MethodTables& types, Assemblies& assemblies) : types_(types), assemblies_(assemblies) {}

  /// `handle` is a MethodTable or a TypeDesc. Without metadata, a type is named by its assembly and token.
  const std::string& of(Address handle) { return cached(handle, 0); }

  /// The same, but with classes that the compiler made named after their source, which stays the same from build to
  /// build: "closure in Shop.Cart.Add", "async Shop.Cart.SaveAsync".
  std::string source_name(Address handle) { return spell(handle, Spelling::Source, 0); }

  const Assembly& assembly_of(const MethodTable& type);

 private:
  enum class Spelling : uint8_t { Runtime, Source };

  const std::string& cached(Address handle, int depth);
  std::string spell(Address handle, Spelling spelling, int depth);
  std::string spell_part(Address handle, Spelling spelling, int depth);
  std::string spell_type_desc(Address type_desc, int depth);
  std::string spell_array(const MethodTable& array, Spelling spelling, int depth);
  std::string spell_definition(const MethodTable& type, Spelling spelling, int depth);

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
