// Turns an address of native code into a module, a function, a file and a line.
//
// A name is given only by a file of the module's very build, and only by a symbol that covers the address. Anything
// less is a module and an offset, with a note that says why.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "dumpreader/symbols/debug_file.h"

namespace heaproot {

enum class SymbolStatus : uint8_t {
  Resolved,
  /// The right files were read, and none has a symbol here.
  NoSymbol,
  NotFound,
  /// Files of that name are of another build, or are damaged.
  Mismatch,
  /// The dump does not tell which build the module is.
  UnknownBuild,
  /// Precompiled code in an assembly.
  Managed,
  /// Code compiled at run time, or no code at all.
  NoModule,
  /// This build of heaproot has no LLVM.
  Unavailable,
};

/// The spelling in JSON.
std::string_view status_name(SymbolStatus status);

struct NativePosition {
  Address address = 0;
  SymbolStatus status = SymbolStatus::NoModule;
  /// The module's path in the target, and the address's distance from its start.
  std::string module;
  uint64_t offset = 0;
  /// The module's build id, or its PDB's GUID and age.
  std::string build;
  /// The function, then any that it was inlined into. Empty unless resolved.
  std::vector<SourceFrame> frames;
  /// The file that named it.
  std::string symbol_file;
  /// Why there is no name or no line.
  std::string note;
};

/// Opens a module's files when it is first asked about it, and keeps them. For one thread.
class Symbolizer {
 public:
  /// `target` must outlive it. `folders` are all that it searches, beside the module's own: see symbol_folders.
  Symbolizer(const Target& target, std::vector<std::string> folders);

  NativePosition resolve(Address address);

  /// The function or variable around `address`, such as "vtable for Reader". Empty if no symbol covers it.
  std::string symbol_at(Address address);

  struct DebugInfo {
    /// Null if no file of the module's build has any. It lasts as long as the Symbolizer.
    DebugFile* file = nullptr;
    /// Then a clause that says why not.
    std::string why_not;
  };
  DebugInfo debug_info_of(const NativeModule& module);

 private:
  struct ModuleFiles {
    BuildIdentity identity;
    /// Those of the right build, with their paths. Debug information comes first.
    std::vector<std::pair<std::string, std::unique_ptr<DebugFile>>> files;
    /// What was wrong with the first file that was turned down.
    std::string rejection;
  };

  ModuleFiles& files_of(const NativeModule& module);
  static std::pair<SymbolStatus, std::string> why_no_debug_info(const ModuleFiles& found);
  void look_up(const NativeModule& module, NativePosition& position);

  const Target& target_;
  std::vector<std::string> folders_;
  std::map<Address, ModuleFiles> modules_;
};

}  // namespace heaproot
