// A target's memory. A core, a minidump and a live process differ only in how they supply it.
// Memory that was not captured is missing, never zero.
#pragma once

#include <vector>

#include "base/file.h"
#include "base/units.h"

namespace heaproot {

class AddressSpace {
 public:
  AddressSpace() = default;
  AddressSpace(const AddressSpace&) = delete;
  AddressSpace& operator=(const AddressSpace&) = delete;
  virtual ~AddressSpace() = default;

  /// Fills `out` up to the first missing byte and returns how far that was. Safe from several threads.
  virtual size_t read(Address address, ByteBuffer out) const = 0;

  /// The parts of `range` that can be read, in order and with neighbours joined.
  virtual std::vector<AddressRange> captured(AddressRange range) const = 0;
};

/// For `captured`: adds what `part` has in common with `range`, joined to the last of `parts` if they touch.
void add_overlap(std::vector<AddressRange>& parts, AddressRange part, AddressRange range);

/// Memory stored in a dump file.
class FileAddressSpace final : public AddressSpace {
 public:
  struct Extent {
    AddressRange range;
    FileOffset offset = 0;
  };

  /// `extents` may come in any order. What lies beyond the end of the file, or overlaps a lower extent, is dropped.
  FileAddressSpace(File file, std::vector<Extent> extents);

  size_t read(Address address, ByteBuffer out) const override;
  std::vector<AddressRange> captured(AddressRange range) const override;

 private:
  std::vector<Extent>::const_iterator first_ending_after(Address address) const;

  File file_;
  std::vector<Extent> extents_;
};

}  // namespace heaproot
