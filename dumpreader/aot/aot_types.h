// NativeAOT's types. A MethodTable gives the outline, and its symbol a mangled name, which leads to all the rest. A
// struct need have no MethodTable, so a handle may also be an odd number that stands for a mangled name.
#pragma once

#include "dumpreader/aot/method_table.h"
#include "dumpreader/aot/program_symbols.h"

namespace heaproot {

class AotTypes final : public TypeSystem {
 public:
  AotTypes(MemoryReader& memory, const Runtime& runtime, const ProgramSymbols& symbols)
      : memory_(memory), runtime_(runtime), symbols_(symbols) {}

  std::optional<TypeOutline> outline(Address type) override;
  const std::string& name_of(Address type) override;
  std::string source_name_of(Address type) override { return spell(type, NameStyle::Source, 0); }
  DefiningAssembly assembly_of(Address type) override;
  std::string assembly_of_last_argument(Address type) override;
  std::vector<DeclaredField> declared_fields(Address type) override;
  Address value_type_of(Address owner, const DeclaredField& field) override;
  EnumConstants constants_of(Address enum_type) override;

  Address handle_of(std::string_view mangled);

 private:
  struct Identity {
    /// Empty if it is unknown.
    std::string mangled;
    /// What describes its fields: its own record, or that of the type whose code it shares. May be null.
    const UnitType* record = nullptr;
  };

  const Identity& identify(Address type, int depth = 0);
  Identity identify_dynamic(const AotMethodTable& type, int depth);
  std::string spell(Address type, NameStyle style, int depth);
  std::string spell_mangled(std::string_view mangled, NameStyle style, int depth);
  std::string_view closure_method(std::string_view mangled) const;
  ElementType element_type_of(const UnitMember& member) const;

  MemoryReader& memory_;
  const Runtime& runtime_;
  const ProgramSymbols& symbols_;
  std::unordered_map<Address, Identity> identities_;
  std::unordered_map<std::string, Address> odd_handles_;
  std::unordered_map<Address, std::string> names_;
};

}  // namespace heaproot
