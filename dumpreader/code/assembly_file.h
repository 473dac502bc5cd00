// An assembly's file on this machine, with its PDB. It has what dumps leave out: IL, precompiled code and lines.
#pragma once

#include <optional>
#include <string>

#include "dumpreader/clr/binary_finder.h"
#include "dumpreader/clr/pe_image.h"
#include "dumpreader/code/portable_pdb.h"

namespace heaproot {

class AssemblyFile {
 public:
  /// The first file of that name that is the same build. If the build is unknown, the first of that name.
  static std::optional<AssemblyFile> find(BinaryFinder& finder, const AssemblyLocation& location);
  /// `file` reads the image as it lies on disk, and `size` is how much there is at most.
  static std::optional<AssemblyFile> parse(ImageReader file, Bytes size);

  const Metadata& metadata() const { return metadata_; }
  /// Reads by RVA.
  const ImageReader& image() const { return image_; }
  /// Whether there is a PDB that was written with this build. It is looked for on first use.
  bool has_lines();
  std::optional<SourceLine> line_at(uint32_t method_row, uint32_t il_offset);

 private:
  AssemblyFile(ImageReader image, Metadata metadata, Bytes size)
      : image_(std::move(image)), metadata_(std::move(metadata)), size_(size) {}
  std::optional<PortablePdb> find_pdb() const;

  ImageReader image_;
  Metadata metadata_;
  Bytes size_;
  /// Where to look for a PDB that is not embedded.
  BinaryFinder* finder_ = nullptr;
  std::string path_;
  bool pdb_was_sought_ = false;
  std::optional<PortablePdb> pdb_;
};

}  // namespace heaproot
