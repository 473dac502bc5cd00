// The ECMA-335 tables of an assembly or a portable PDB, and the names of types, fields and methods. Rows count from 1.
// A dump may hold only some pages of a module's metadata; what lies in the others is unknown, never blank.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/cursor.h"

namespace heaproot {

inline constexpr Bytes kLargestMetadata = 512 * kMiB;

class Metadata {
 public:
  enum Table : uint8_t {
    kModule = 0x00,
    kTypeRef = 0x01,
    kTypeDef = 0x02,
    kFieldPtr = 0x03,
    kField = 0x04,
    kMethodPtr = 0x05,
    kMethodDef = 0x06,
    kInterfaceImpl = 0x09,
    kMemberRef = 0x0A,
    kConstant = 0x0B,
    kCustomAttribute = 0x0C,
    kStandAloneSig = 0x11,
    kTypeSpec = 0x1B,
    kAssembly = 0x20,
    kAssemblyRef = 0x23,
    kNestedClass = 0x29,
    kMethodSpec = 0x2B,
    kDocument = 0x30,
    kMethodDebugInformation = 0x31,
  };
  static constexpr size_t kTableCount = kMethodDebugInformation + 1;

  struct TypeName {
    std::string_view name_space;
    std::string_view name;
    /// The row, in the same table, of the type that this one is nested in, or 0.
    uint32_t enclosing = 0;
  };

  /// An assembly's metadata as the runtime has it after hot reload, or a profiler, has added to it.
  struct Update {
    /// It starts with so many bytes of the assembly's own heap.
    struct Heap {
      size_t kept = 0;
      std::vector<uint8_t> added;
    };

    std::array<uint32_t, kTableCount> row_counts{};
    uint8_t heap_flags = 0;
    /// All rows of all tables.
    std::vector<uint8_t> tables;
    Heap strings;
    Heap blobs;
  };

  /// `holes` are the ranges of offsets into `bytes` that were not captured. Nothing if the headers are unusable.
  static std::optional<Metadata> parse(std::vector<uint8_t> bytes, std::vector<AddressRange> holes = {});

  /// Nothing if its parts do not fit together.
  std::optional<Metadata> updated(const Update& update) const;

  const std::array<uint32_t, kTableCount>& row_counts() const { return row_counts_; }
  Bytes string_heap_size() const { return strings_.size(); }

  std::optional<std::string_view> assembly_name() const;
  std::optional<uint32_t> assembly_major_version() const;
  /// "8.0.1.0".
  std::optional<std::string> assembly_version() const;
  /// Empty if the assembly is unsigned.
  std::optional<ByteView> assembly_public_key() const;
  std::vector<std::string_view> referenced_assemblies() const;
  /// `table` is kTypeDef or kTypeRef.
  std::optional<TypeName> type_name(Table table, uint32_t row) const;
  bool is_interface(uint32_t type_row) const;
  std::optional<std::string_view> field_name(uint32_t row) const;
  /// False if unknown.
  bool is_readonly_field(uint32_t row) const;
  /// Empty if unknown.
  ByteView field_signature(uint32_t row) const;
  /// Nothing unless `row` is one of that type's methods.
  std::optional<std::string_view> method_name(uint32_t type_row, uint32_t row) const;
  std::vector<std::string_view> method_names(uint32_t type_row) const;

  /// The type whose methods or fields include `row`. O(log n).
  std::optional<uint32_t> owner_of(Table table, uint32_t row) const;
  /// The 16 bytes that tell one build from another: a module's MVID, or the id of a PDB. Empty if unknown.
  ByteView build_id() const;

  /// Columns count from 0, in the order of ECMA-335 II.22.
  std::optional<uint32_t> cell(Table table, uint32_t row, size_t column) const;
  std::optional<std::string_view> string_cell(Table table, uint32_t row, size_t column) const;
  std::optional<ByteView> blob_cell(Table table, uint32_t row, size_t column) const;
  std::optional<ByteView> blob_at(uint32_t index) const;

 private:
  struct TableShape {
    size_t start = 0;
    size_t row_size = 0;
    std::vector<uint8_t> column_sizes;
  };

  Metadata() = default;
  bool read_streams();
  bool read_table_shapes(AddressRange stream);
  /// Returns where the last table ends.
  Bytes lay_out_tables(Bytes start, uint8_t heap_flags, bool all_indexes_are_wide);
  uint32_t position_in_lists(Table table, uint32_t row) const;
  void index_nested_types();
  bool has(AddressRange offsets) const;

  std::vector<uint8_t> bytes_;
  std::vector<AddressRange> holes_;
  AddressRange strings_;
  AddressRange blobs_;
  AddressRange guids_;
  AddressRange pdb_header_;
  std::array<uint32_t, kTableCount> row_counts_{};
  std::array<TableShape, kTableCount> tables_;
  std::unordered_map<uint32_t, uint32_t> enclosing_;
};

/// In hexadecimal digits. Empty if unknown.
std::string build_id_text(const Metadata& metadata);

/// An unsigned integer in the variable-length encoding of signatures.
uint32_t read_compressed(Cursor& cursor);

}  // namespace heaproot
