#include "dumpreader/clr/metadata.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

namespace heaproot {
namespace {

/// A column that holds a row of one of several tables, with a tag that says which.
struct CodedIndex {
  char letter;
  unsigned tag_bits;
  uint64_t tables;
};

template <typename... Numbers>
constexpr uint64_t tables(Numbers... numbers) {
  return ((uint64_t{1} << numbers) | ...);
}

// Plain indexes are coded indexes of one table with no tag.
constexpr std::array kIndexes = {
    CodedIndex{'T', 0, tables(0x02)},
    CodedIndex{'F', 0, tables(0x04)},
    CodedIndex{'M', 0, tables(0x06)},
    CodedIndex{'P', 0, tables(0x08)},
    CodedIndex{'E', 0, tables(0x14)},
    CodedIndex{'Y', 0, tables(0x17)},
    CodedIndex{'O', 0, tables(0x1A)},
    CodedIndex{'A', 0, tables(0x23)},
    CodedIndex{'G', 0, tables(0x2A)},
    CodedIndex{'D', 0, tables(0x30)},
    CodedIndex{'o', 1, tables(0x02, 0x06)},        // TypeOrMethodDef
    CodedIndex{'t', 2, tables(0x01, 0x02, 0x1B)},  // TypeDefOrRef
    CodedIndex{'c', 2, tables(0x04, 0x08, 0x17)},  // HasConstant
    CodedIndex{'a', 5,                             // HasCustomAttribute
               tables(0x00, 0x01, 0x02, 0x04, 0x06, 0x08, 0x09, 0x0A, 0x0E, 0x11, 0x14, 0x17, 0x1A, 0x1B, 0x20, 0x23,
                      0x26, 0x27, 0x28, 0x2A, 0x2B, 0x2C)},
    CodedIndex{'h', 1, tables(0x04, 0x08)},                    // HasFieldMarshal
    CodedIndex{'d', 2, tables(0x02, 0x06, 0x20)},              // HasDeclSecurity
    CodedIndex{'p', 3, tables(0x01, 0x02, 0x06, 0x1A, 0x1B)},  // MemberRefParent
    CodedIndex{'e', 1, tables(0x14, 0x17)},                    // HasSemantics
    CodedIndex{'m', 1, tables(0x06, 0x0A)},                    // MethodDefOrRef
    CodedIndex{'f', 1, tables(0x04, 0x06)},                    // MemberForwarded
    CodedIndex{'i', 2, tables(0x23, 0x26, 0x27)},              // Implementation
    CodedIndex{'k', 3, tables(0x06, 0x0A)},                    // CustomAttributeType
    CodedIndex{'r', 2, tables(0x00, 0x01, 0x1A, 0x23)},        // ResolutionScope
};

// The columns of tables 0x00 to 0x31 (ECMA-335 II.22): a size in bytes; s, g or b for an index into the string, GUID
// or blob heap; or a letter of kIndexes.
constexpr std::array<std::string_view, Metadata::kTableCount> kColumns = {
    "2sggg", "rss",  "4sstFM", "F",    "2sb", "M",  "422sbP",    "P",   "22s", "Tt",        "psb", "2cb",  "akb",
    "hb",    "2db",  "24T",    "4F",   "b",   "TE", "E",         "2st", "TY",  "Y",         "2sb", "2Me",  "Tmm",
    "s",     "b",    "2fsO",   "4F",   "44",  "4",  "422224bss", "4",   "444", "22224bssb", "4A",  "444A", "4sb",
    "44ssi", "44si", "TT",     "22os", "mb",  "Gt", "",          "",    "",    "bgbg",      "Db"};

constexpr uint32_t kSignature = 0x424A5342;

}  // namespace

uint32_t read_compressed(Cursor& cursor) {
  uint32_t value = cursor.u8();
  if (value < 0x80) return value;
  const int trailing = value < 0xC0 ? 1 : 3;
  value &= trailing == 1 ? 0x3F : 0x1F;
  for (int index = 0; index < trailing; ++index) value = value << 8 | cursor.u8();
  return value;
}

std::string build_id_text(const Metadata& metadata) {
  return fmt::format("{:02x}", fmt::join(metadata.build_id(), ""));
}

std::optional<Metadata> Metadata::parse(std::vector<uint8_t> bytes, std::vector<AddressRange> holes) {
  Metadata metadata;
  metadata.bytes_ = std::move(bytes);
  metadata.holes_ = std::move(holes);
  if (!metadata.read_streams()) return std::nullopt;
  metadata.index_nested_types();
  return metadata;
}

bool Metadata::read_streams() {
  Cursor cursor(bytes_);
  if (cursor.u32() != kSignature) return false;
  const uint32_t version_size = cursor.skip(8).u32();
  AddressRange table_stream;
  for (int left = cursor.skip(version_size).skip(2).u16(); left > 0; --left) {
    const Bytes start = cursor.u32();
    const AddressRange stream{start, start + cursor.u32()};
    const std::string_view name = cursor.c_string();
    if (!cursor.align(4).ok() || stream.end > bytes_.size()) return false;
    if (name == "#~" || name == "#-") table_stream = stream;
    if (name == "#Strings") strings_ = stream;
    if (name == "#Blob") blobs_ = stream;
    if (name == "#GUID") guids_ = stream;
    if (name == "#Pdb") pdb_header_ = stream;
  }
  return has({0, cursor.position()}) && read_table_shapes(table_stream);
}

bool Metadata::read_table_shapes(AddressRange stream) {
  Cursor cursor(ByteView(bytes_).first(stream.end), stream.start);
  const uint8_t heap_flags = cursor.skip(6).u8();
  const uint64_t present = cursor.skip(1).u64();
  cursor.skip(8);
  for (size_t table = 0; table < 64; ++table) {
    const uint32_t count = (present >> table & 1) != 0 ? cursor.u32() : 0;
    if (table < kTableCount) row_counts_[table] = count;
  }
  constexpr uint8_t kExtraData = 0x40;
  if ((heap_flags & kExtraData) != 0) cursor.skip(4);
  return cursor.ok() && has({stream.start, cursor.position()}) &&
         lay_out_tables(cursor.position(), heap_flags, false) <= stream.end;
}

Bytes Metadata::lay_out_tables(Bytes start, uint8_t heap_flags, bool all_indexes_are_wide) {
  const auto size_of = [&](char column) -> uint8_t {
    if (column == '2' || column == '4') return static_cast<uint8_t>(column - '0');
    if (all_indexes_are_wide) return 4;
    if (const size_t heap = std::string_view("sgb").find(column); heap < 3)
      return (heap_flags >> heap & 1) != 0 ? 4 : 2;
    const CodedIndex& index = *std::ranges::find(kIndexes, column, &CodedIndex::letter);
    for (uint64_t left = index.tables; left != 0; left &= left - 1) {
      if (row_counts_[std::countr_zero(left)] >= 1U << (16 - index.tag_bits)) return 4;
    }
    return 2;
  };
  for (size_t table = 0; table < tables_.size(); ++table) {
    TableShape& shape = tables_[table] = {start};
    for (const char column : kColumns[table]) shape.row_size += shape.column_sizes.emplace_back(size_of(column));
    start += shape.row_size * row_counts_[table];
  }
  return start;
}

std::optional<Metadata> Metadata::updated(const Update& update) const {
  if (!holes_.empty() || update.strings.kept > strings_.size() || update.blobs.kept > blobs_.size())
    return std::nullopt;
  Metadata result;
  const auto append = [&](AddressRange own, size_t kept, ByteView added) {
    const Bytes start = result.bytes_.size();
    std::ranges::copy(ByteView(bytes_).subspan(own.start, kept), std::back_inserter(result.bytes_));
    std::ranges::copy(added, std::back_inserter(result.bytes_));
    return AddressRange{start, result.bytes_.size()};
  };
  result.strings_ = append(strings_, update.strings.kept, update.strings.added);
  result.blobs_ = append(blobs_, update.blobs.kept, update.blobs.added);
  result.guids_ = append(guids_, guids_.size(), {});
  result.row_counts_ = update.row_counts;
  const AddressRange rows = append({}, 0, update.tables);
  // The runtime widens every index at once, as soon as it might need more room.
  for (const bool is_wide : {false, true}) {
    if (result.lay_out_tables(rows.start, update.heap_flags, is_wide) != rows.end) continue;
    result.index_nested_types();
    return result;
  }
  return std::nullopt;
}

// A member that was added to an old type has its row at the end, so the types' lists then go through another table.
uint32_t Metadata::position_in_lists(Table table, uint32_t row) const {
  const Table pointers = table == kField ? kFieldPtr : kMethodPtr;
  for (uint32_t position = 1; position <= row_counts_[pointers]; ++position) {
    if (cell(pointers, position, 0) == row) return position;
  }
  return row;
}

void Metadata::index_nested_types() {
  for (uint32_t row = 1; row <= row_counts_[kNestedClass]; ++row) {
    const auto nested = cell(kNestedClass, row, 0);
    const auto enclosing = cell(kNestedClass, row, 1);
    if (nested && enclosing) enclosing_[*nested] = *enclosing;
  }
}

bool Metadata::has(AddressRange offsets) const {
  const auto hole = std::ranges::upper_bound(holes_, offsets.start, {}, &AddressRange::end);
  return hole == holes_.end() || hole->start >= offsets.end;
}

std::optional<uint32_t> Metadata::cell(Table table, uint32_t row, size_t column) const {
  if (row == 0 || row > row_counts_[table]) return std::nullopt;
  const TableShape& shape = tables_[table];
  size_t position = shape.start + (row - 1) * shape.row_size;
  for (size_t before = 0; before < column; ++before) position += shape.column_sizes[before];
  if (!has({position, position + shape.column_sizes[column]})) return std::nullopt;
  return static_cast<uint32_t>(Cursor(bytes_, position).sized(shape.column_sizes[column]));
}

std::optional<std::string_view> Metadata::string_cell(Table table, uint32_t row, size_t column) const {
  const auto index = cell(table, row, column);
  if (!index) return std::nullopt;
  if (*index == 0) return "";
  Cursor cursor(ByteView(bytes_).first(strings_.end), strings_.start + *index);
  const std::string_view text = cursor.c_string();
  if (!cursor.ok() || !has({strings_.start + *index, cursor.position()})) return std::nullopt;
  return text;
}

std::optional<ByteView> Metadata::blob_cell(Table table, uint32_t row, size_t column) const {
  const auto index = cell(table, row, column);
  return index ? blob_at(*index) : std::nullopt;
}

std::optional<ByteView> Metadata::blob_at(uint32_t index) const {
  if (index == 0) return ByteView();
  Cursor cursor(ByteView(bytes_).first(blobs_.end), blobs_.start + index);
  const ByteView blob = cursor.take(read_compressed(cursor));
  if (!cursor.ok() || !has({blobs_.start + index, cursor.position()})) return std::nullopt;
  return blob;
}

ByteView Metadata::build_id() const {
  constexpr Bytes kGuidSize = 16;
  const bool is_pdb = pdb_header_.size() > 0;
  const AddressRange stream = is_pdb ? pdb_header_ : guids_;
  const uint32_t index = is_pdb ? 1 : cell(kModule, 1, 2).value_or(0);
  const Bytes end = stream.start + index * kGuidSize;
  if (index == 0 || end > stream.end || !has({end - kGuidSize, end})) return {};
  return ByteView(bytes_).subspan(end - kGuidSize, kGuidSize);
}

std::optional<uint32_t> Metadata::owner_of(Table table, uint32_t row) const {
  if (row == 0 || row > row_counts_[table]) return std::nullopt;
  const size_t column = table == kField ? 4 : 5;
  const uint32_t position = position_in_lists(table, row);
  uint32_t low = 1;
  for (uint32_t high = row_counts_[kTypeDef]; low < high;) {
    const uint32_t middle = high - (high - low) / 2;
    const auto first = cell(kTypeDef, middle, column);
    if (!first) return std::nullopt;
    if (*first <= position) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

std::optional<std::string> Metadata::assembly_version() const {
  std::string version;
  for (size_t column = 1; column <= 4; ++column) {
    const auto number = cell(kAssembly, 1, column);
    if (!number) return std::nullopt;
    version.append(column == 1 ? "" : ".").append(std::to_string(*number));
  }
  return version;
}

std::vector<std::string_view> Metadata::referenced_assemblies() const {
  // Real assemblies refer to a few hundred at most, by short names. Damaged ones must not cost much more.
  constexpr uint32_t kMostReferences = 2048;
  constexpr size_t kLongestReference = 256;
  std::vector<std::string_view> names;
  for (uint32_t row = 1; row <= std::min(row_counts_[kAssemblyRef], kMostReferences); ++row) {
    if (const auto name = string_cell(kAssemblyRef, row, 6)) names.push_back(name->substr(0, kLongestReference));
  }
  return names;
}

std::optional<ByteView> Metadata::assembly_public_key() const { return blob_cell(kAssembly, 1, 6); }
std::optional<std::string_view> Metadata::assembly_name() const { return string_cell(kAssembly, 1, 7); }
std::optional<uint32_t> Metadata::assembly_major_version() const { return cell(kAssembly, 1, 1); }
std::optional<std::string_view> Metadata::field_name(uint32_t row) const { return string_cell(kField, row, 1); }

std::optional<Metadata::TypeName> Metadata::type_name(Table table, uint32_t row) const {
  const auto scope_or_flags = cell(table, row, 0);
  const auto name = string_cell(table, row, 1);
  const auto name_space = string_cell(table, row, 2);
  if (!scope_or_flags || !name || !name_space) return std::nullopt;
  if (table == kTypeRef) return TypeName{*name_space, *name, (*scope_or_flags & 3) == 3 ? *scope_or_flags >> 2 : 0};
  constexpr uint32_t kFirstNestedVisibility = 2;
  if ((*scope_or_flags & 7) < kFirstNestedVisibility) return TypeName{*name_space, *name};
  const auto enclosing = enclosing_.find(row);
  if (enclosing == enclosing_.end()) return std::nullopt;
  return TypeName{*name_space, *name, enclosing->second};
}

bool Metadata::is_interface(uint32_t type_row) const {
  constexpr uint32_t kInterface = 0x20;
  return (cell(kTypeDef, type_row, 0).value_or(0) & kInterface) != 0;
}

bool Metadata::is_readonly_field(uint32_t row) const {
  constexpr uint32_t kInitOnly = 0x20;
  return (cell(kField, row, 0).value_or(0) & kInitOnly) != 0;
}

ByteView Metadata::field_signature(uint32_t row) const { return blob_cell(kField, row, 2).value_or(ByteView()); }

std::optional<std::string_view> Metadata::method_name(uint32_t type_row, uint32_t row) const {
  const auto first = cell(kTypeDef, type_row, 5);
  const auto end = type_row == row_counts_[kTypeDef] ? row_counts_[kMethodDef] + 1 : cell(kTypeDef, type_row + 1, 5);
  const uint32_t position = position_in_lists(kMethodDef, row);
  return first && end && position >= *first && position < *end ? string_cell(kMethodDef, row, 3) : std::nullopt;
}

std::vector<std::string_view> Metadata::method_names(uint32_t type_row) const {
  std::vector<std::string_view> names;
  const bool indirect = row_counts_[kMethodPtr] != 0;
  const uint32_t past_last = row_counts_[indirect ? kMethodPtr : kMethodDef] + 1;
  const auto first = cell(kTypeDef, type_row, 5);
  const auto end = type_row == row_counts_[kTypeDef] ? past_last : cell(kTypeDef, type_row + 1, 5);
  if (!first || !end) return names;
  for (uint32_t row = *first; row < std::min(*end, past_last); ++row) {
    const uint32_t method = indirect ? cell(kMethodPtr, row, 0).value_or(0) : row;
    if (const auto name = string_cell(kMethodDef, method, 3)) names.push_back(*name);
  }
  return names;
}

}  // namespace heaproot
