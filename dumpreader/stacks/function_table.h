// A sorted table of RUNTIME_FUNCTIONs, of which a dump may hold only the pages that its writer looked at.
#pragma once

#include <vector>

#include "dumpreader/clr/module_image.h"
#include "dumpreader/stacks/unwind.h"

namespace heaproot {

class FunctionTable {
 public:
  /// `table` is a range of `image`, and `readable` are the parts of it that `image` has.
  FunctionTable(Arch arch, ImageReader image, AddressRange table, const std::vector<AddressRange>& readable);

  const ImageReader& image() const { return image_; }
  /// The function around that offset into the image. O(log n) reads for each readable part.
  std::optional<Function> find(uint64_t offset) const;
  /// Whether no function is around it, rather than none that can be read.
  bool rules_out(uint64_t offset) const;
  /// Of the function that starts at that offset.
  std::optional<uint32_t> index_of(uint64_t start) const;
  std::optional<Function> at(uint64_t index) const;

  static Bytes entry_size(Arch arch) { return arch == Arch::Arm64 ? 8 : 12; }

 private:
  uint32_t start_of(uint64_t index) const;
  /// The last function of `part` that starts at or before `offset`.
  std::optional<uint64_t> search(AddressRange part, uint64_t offset) const;

  Arch arch_;
  ImageReader image_;
  Address start_;
  /// Ranges of indexes.
  std::vector<AddressRange> parts_;
};

/// For the image at `base`. `file` is used only if its own table lies at the same place.
FunctionTable open_function_table(MemoryReader& memory, Arch arch, Address base, AddressRange table, ImageReader file);

}  // namespace heaproot
