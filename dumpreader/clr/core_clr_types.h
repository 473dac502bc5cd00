// CoreCLR's types, from its own records and from the metadata of its assemblies.
#pragma once

#include "dumpreader/clr/field_types.h"

namespace heaproot {

class CoreClrTypes final : public TypeSystem {
 public:
  CoreClrTypes(const MethodTables& tables, Assemblies& assemblies, const std::vector<Address>& modules)
      : tables_(tables), assemblies_(assemblies), names_(tables, assemblies), field_types_(tables, names_, modules) {}

  std::optional<TypeOutline> outline(Address type) override;
  const std::string& name_of(Address type) override { return names_.of(type); }
  std::string source_name_of(Address type) override { return names_.source_name(type); }
  DefiningAssembly assembly_of(Address type) override;
  std::string assembly_of_last_argument(Address type) override;
  std::vector<DeclaredField> declared_fields(Address type) override;
  Address value_type_of(Address owner, const DeclaredField& field) override;
  EnumConstants constants_of(Address enum_type) override;

  /// Of any field that `type` declares, static ones too. It has no offset and no type.
  DeclaredField field_of_row(const MethodTable& type, uint32_t row);

 private:
  const MethodTables& tables_;
  Assemblies& assemblies_;
  TypeNames names_;
  FieldTypes field_types_;
};

}  // namespace heaproot
