// A program, library or symbol file on disk: ELF with or without DWARF, PE, or PDB. LLVM does the reading, in llvm/.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dumpreader/symbols/build_identity.h"
#include "dumpreader/symbols/unit_types.h"

namespace heaproot {

struct SourceFrame {
  std::string function;
  /// Empty and 0 where the symbols have no lines.
  std::string file;
  uint32_t line = 0;

  bool operator==(const SourceFrame&) const = default;
};

/// A struct, class or union.
struct TypeRecord {
  struct Member {
    /// Empty for a base class or an anonymous union, whose members count as the record's own.
    std::string name;
    int64_t offset = 0;
    /// Known for arrays.
    std::optional<Bytes> size;
    /// For DebugFile::definitions_of, if the member is itself a record.
    std::string type;
  };

  Bytes size = 0;
  std::vector<Member> members;
};

/// For one thread.
class DebugFile {
 public:
  struct Facts {
    BuildIdentity identity;
    Os os = Os::Linux;
    Arch arch = Arch::Other;
    /// DWARF or a PDB, rather than a symbol table or nothing.
    bool has_debug_info = false;
  };

  DebugFile() = default;
  DebugFile(const DebugFile&) = delete;
  DebugFile& operator=(const DebugFile&) = delete;
  virtual ~DebugFile() = default;

  virtual const Facts& facts() const = 0;

  /// The function whose code holds the byte at `offset` from the module's start. If it was inlined, those that it was
  /// inlined into follow. Empty unless a symbol's own extent covers the byte: the nearest symbol is no answer.
  virtual std::vector<SourceFrame> frames_at(uint64_t offset) = 0;

  /// The variable, table or function that holds the byte at `offset`, by the symbol table alone. Empty if none does.
  virtual std::string symbol_at(uint64_t /*offset*/) { return {}; }

  /// `name` is qualified, as in "WKS::heap_segment". Of definitions with the same size, only the first is given.
  /// The first call reads the names of all types.
  virtual std::vector<TypeRecord> definitions_of(const std::string& name) = 0;

  /// These two are for ELF files. The first reads those of the unit of that name, each name once.
  virtual std::vector<UnitType> types_of_unit(const std::string& /*unit*/) { return {}; }
  virtual std::vector<NamedSymbol> symbols_starting_with(const std::vector<std::string>& /*prefixes*/) { return {}; }
};

/// Whether this build has LLVM. Without it no file opens.
bool has_native_symbols();

Result<std::unique_ptr<DebugFile>> open_debug_file(const std::string& path);

}  // namespace heaproot
