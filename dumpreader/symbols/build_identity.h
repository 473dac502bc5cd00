// What tells one build of a native module from every other. Symbols are used only if theirs is the same.
#pragma once

#include <string>

#include "dumpreader/sources/target.h"

namespace heaproot {

/// Each key is spelt as in a symbol store, and is empty if unknown.
struct BuildIdentity {
  /// An ELF build id, in lower-case hex.
  std::string elf_key;
  /// A PDB's GUID and age, in upper-case hex.
  std::string pdb_key;
  /// A PE file's timestamp and image size.
  std::string pe_key;
  /// Where the linker wrote the PDB, or the name in an ELF file's .gnu_debuglink.
  std::string debug_path;

  bool is_known() const { return !elf_key.empty() || !pdb_key.empty() || !pe_key.empty(); }
  /// Decided by the strongest key that both have. False if they have none in common.
  bool matches(const BuildIdentity& other) const;
};

std::string elf_key_of(ByteView build_id);
/// `guid` has 16 bytes.
std::string pdb_key_of(ByteView guid, uint32_t age);
std::string pe_key_of(uint32_t timestamp, uint32_t image_size);

/// From the container's record of the module, or else from the module's headers in memory.
BuildIdentity identify_build(const Target& target, const NativeModule& module);

}  // namespace heaproot
