// From a place in a method's IL to its file and line, by the sequence points of a portable PDB.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dumpreader/clr/metadata.h"

namespace heaproot {

struct SourceLine {
  /// As the compiler recorded it.
  std::string file;
  uint32_t line = 0;
};

inline constexpr Bytes kLargestPdb = 256 * kMiB;

class PortablePdb {
 public:
  /// Nothing unless it is a portable PDB. A Windows PDB is none.
  static std::optional<PortablePdb> parse(std::vector<uint8_t> bytes);
  /// From the compressed record that an assembly may have in its debug directory.
  static std::optional<PortablePdb> parse_embedded(ByteView record);

  ByteView id() const { return tables_.build_id(); }
  /// The statement that holds that IL offset, or else the method's first. O(the method's statements).
  std::optional<SourceLine> line_at(uint32_t method_row, uint32_t il_offset) const;

 private:
  explicit PortablePdb(Metadata tables) : tables_(std::move(tables)) {}
  std::optional<std::string> document_name(uint32_t row) const;

  Metadata tables_;
};

}  // namespace heaproot
