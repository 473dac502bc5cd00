// All that names things in a NativeAOT program: the symbols and DWARF of its .dbg file, and the metadata in the
// program.
#pragma once

#include <unordered_map>

#include "dumpreader/aot/demangler.h"
#include "dumpreader/clr/binary_finder.h"
#include "dumpreader/clr/runtime.h"
#include "dumpreader/symbols/unit_types.h"

namespace heaproot {

/// In place of a mangled name, for the types of the objects that hold statics.
inline constexpr std::string_view kStaticsTypeName = "S_P_CoreLib_Internal_Runtime_Statics";

class ProgramSymbols {
 public:
  /// Reads both files, as far as they are found.
  ProgramSymbols(const Target& target, MemoryReader& memory, const Runtime& runtime, BinaryFinder& finder);

  /// Where the program was loaded.
  Address base() const { return base_; }
  const std::vector<ProgramAssembly>& assemblies() const { return assemblies_; }
  const Demangler& demangler() const { return demangler_; }

  /// All three take mangled names, and give null or an empty one if they know none.
  const UnitType* type_named(std::string_view name) const;
  std::string_view name_at(Address method_table) const;
  /// The type whose statics the variable at `cell` points at.
  std::string_view owner_of_statics(Address cell) const;
  /// For each type with thread statics, the address of the record that tells where they are.
  const std::vector<NamedSymbol>& thread_static_records() const { return thread_static_records_; }

  /// Says which file is missing, if one is.
  std::optional<Warning> warning() const;

 private:
  void read_debug_file(const Target& target, const NativeModule& program, BinaryFinder& finder);
  void add_symbol(std::string_view name, Address address);

  Address base_ = 0;
  std::string file_name_;
  /// Empty if the symbols were read.
  std::string why_no_symbols_;
  std::vector<ProgramAssembly> assemblies_;
  std::vector<UnitType> types_;
  std::unordered_map<std::string_view, const UnitType*> types_by_name_;
  std::unordered_map<Address, std::string> method_tables_;
  std::unordered_map<Address, std::string> statics_;
  std::vector<NamedSymbol> thread_static_records_;
  Demangler demangler_{{}, {}};
};

}  // namespace heaproot
