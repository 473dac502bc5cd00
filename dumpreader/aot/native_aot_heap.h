// NativeAOT as a ManagedHeap. It reads the program's symbols when the first name is asked for.
#pragma once

#include "dumpreader/clr/managed_heap.h"

namespace heaproot {

class AotStaticNames;

class NativeAotHeap final : public ManagedHeap {
 public:
  NativeAotHeap(const Target& opened, Runtime found, GcHeap heap, std::vector<std::string> binaries);
  ~NativeAotHeap() override;

  TypeSystem& types() override;
  Statics read_statics() override;
  StaticName name_of(const StaticSlot& slot) override;

  /// Those that were compiled into the program. None has a file, and each has its index as its id.
  std::vector<LoadedAssembly> loaded_assemblies() override;
  AssemblyFacts describe(Address assembly) override;
  AssemblyLocation location_of(Address /*assembly*/) override { return {}; }
  std::string program_name() override;
  DefinedTypes defined_types() override;
  std::vector<std::string> names_of_generated_assemblies() override { return {}; }
  std::vector<Address> loader_records() override { return {}; }
  Warnings name_warnings() const override;

 private:
  struct Names;

  Names& names();

  std::unique_ptr<Names> names_;
  std::unique_ptr<AotStaticNames> static_names_;
};

}  // namespace heaproot
