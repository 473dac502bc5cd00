// Each module's metadata: from the dump where it is there, otherwise from a file that is shown to be the same build.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/file.h"
#include "dumpreader/clr/binary_finder.h"
#include "dumpreader/clr/layout.h"
#include "dumpreader/clr/memory_reader.h"
#include "dumpreader/clr/metadata.h"
#include "dumpreader/clr/pe_image.h"

namespace heaproot {

struct Assembly {
  /// "System.Linq". Without metadata, the file's name.
  std::string name;
  std::optional<Metadata> metadata;
  /// A file of the right name that is another build.
  std::string rejected_file;
  /// Made with Reflection.Emit.
  bool is_emitted = false;
  /// The file that the metadata came from, if not from the dump, and where the image starts in it.
  std::string file;
  FileOffset offset_in_file = 0;
};

class Assemblies {
 public:
  Assemblies(const Target& target, MemoryReader& memory, const RuntimeLayout& layout, BinaryFinder& finder)
      : target_(target), memory_(memory), layout_(layout), finder_(finder) {}

  /// Read on first use, then kept.
  const Assembly& of(Address module);

  /// On the target's machine. Empty if it was emitted or loaded from bytes. Needs no metadata.
  std::string path_of(Address module);
  /// Nothing if it was built without a PDB, or if neither the dump nor a file has that part of its image.
  std::optional<PdbReference> pdb_of(Address module);
  AssemblyLocation location_of(Address module);

  /// Records that a name could not be read from `assembly`.
  void note_missing_name(const Assembly& assembly);
  /// Says which assemblies had names missing, and how to supply them.
  std::optional<Warning> missing_names_warning() const;

 private:
  struct Image;

  Image image_of(Address module);
  Assembly load(Address module);
  std::optional<Metadata> read_emitted(Address module);
  std::optional<Metadata> read_from_file(const Image& image, const std::string& path, Assembly& assembly);
  bool runtime_parsed_the_same(const Image& image, const Metadata& metadata);
  AssemblyLocation stored_at(Address module, const Image& image);

  const Target& target_;
  MemoryReader& memory_;
  const RuntimeLayout& layout_;
  BinaryFinder& finder_;
  std::unordered_map<Address, Assembly> loaded_;
  /// From an assembly's name to its rejected file.
  std::map<std::string, std::string> missing_;
};

}  // namespace heaproot
