// CoreCLR as a ManagedHeap. This only wires its readers together.
#pragma once

#include "dumpreader/clr/core_clr_types.h"
#include "dumpreader/clr/managed_heap.h"

namespace heaproot {

class CoreClrHeap final : public ManagedHeap {
 public:
  CoreClrHeap(const Target& opened, Runtime found, GcHeap heap, std::vector<std::string> binaries);

  TypeSystem& types() override { return types_; }
  Statics read_statics() override;
  StaticName name_of(const StaticSlot& slot) override;

  /// Each has its Module as its id.
  std::vector<LoadedAssembly> loaded_assemblies() override;
  AssemblyFacts describe(Address module) override;
  AssemblyLocation location_of(Address module) override { return assemblies.location_of(module); }
  std::string program_name() override;
  DefinedTypes defined_types() override;
  std::vector<std::string> names_of_generated_assemblies() override;
  std::vector<Address> loader_records() override;
  Warnings name_warnings() const override;

  MethodTables method_tables;
  Assemblies assemblies;

 private:
  std::optional<int> position_of_module_name();

  CoreClrTypes types_;
};

}  // namespace heaproot
