#include "dumpreader/clr/enum_constants.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"

namespace heaproot {
namespace {

constexpr uint32_t kMostRowsOfEnum = 65'536;

/// The rows whose coded parent is from `first` up to `end`. Both tables are sorted by that column.
auto rows_with_parents(const Metadata& metadata, Metadata::Table table, size_t column, uint32_t first, uint32_t end) {
  const auto row_from = [&](uint32_t parent) {
    const auto rows = std::views::iota(uint32_t{1}, std::max(metadata.row_counts()[table] + 1, 1U));
    return *std::ranges::partition_point(
        rows, [&](uint32_t row) { return metadata.cell(table, row, column).value_or(0) < parent; });
  };
  const uint32_t start = row_from(first);
  return std::views::iota(start, std::max(start, row_from(end))) | std::views::take(kMostRowsOfEnum);
}

/// `constructor` is a coded CustomAttributeType.
bool constructs_flags(const Metadata& metadata, uint32_t constructor) {
  constexpr uint32_t kMethodDefTag = 2;
  constexpr uint32_t kTypeRefTag = 1;
  const uint32_t row = constructor >> 3;
  std::optional<Metadata::TypeName> type;
  if ((constructor & 7) == kMethodDefTag) {
    type = metadata.type_name(Metadata::kTypeDef, metadata.owner_of(Metadata::kMethodDef, row).value_or(0));
  } else if (const uint32_t parent = metadata.cell(Metadata::kMemberRef, row, 0).value_or(0);
             (parent & 7) == kTypeRefTag) {
    type = metadata.type_name(Metadata::kTypeRef, parent >> 3);
  }
  return type && type->name == "FlagsAttribute" && type->name_space == "System";
}

}  // namespace

EnumConstants read_enum_constants(const Metadata& metadata, uint32_t type_row) {
  constexpr size_t kFieldList = 4;
  constexpr uint32_t kTypeDefTag = 3;
  const uint32_t first = metadata.cell(Metadata::kTypeDef, type_row, kFieldList).value_or(0);
  const uint32_t end = type_row == metadata.row_counts()[Metadata::kTypeDef]
                           ? metadata.row_counts()[Metadata::kField] + 1
                           : metadata.cell(Metadata::kTypeDef, type_row + 1, kFieldList).value_or(0);
  EnumConstants constants;
  if (first == 0) return constants;
  for (const uint32_t row : rows_with_parents(metadata, Metadata::kConstant, 1, first << 2, end << 2)) {
    // The constants of parameters and properties lie among those of fields.
    const uint32_t parent = metadata.cell(Metadata::kConstant, row, 1).value_or(1);
    const auto name = (parent & 3) == 0 ? metadata.field_name(parent >> 2) : std::nullopt;
    const auto value = metadata.blob_cell(Metadata::kConstant, row, 2);
    if (!name || !value || value->size() > sizeof(uint64_t)) continue;
    std::array<uint8_t, sizeof(uint64_t)> bytes{};
    std::ranges::copy(*value, bytes.begin());
    constants.named.push_back({printable(*name), load<uint64_t>(bytes.data())});
  }
  const uint32_t self = type_row << 5 | kTypeDefTag;
  for (const uint32_t row : rows_with_parents(metadata, Metadata::kCustomAttribute, 0, self, self + 1))
    constants.are_flags |= constructs_flags(metadata, metadata.cell(Metadata::kCustomAttribute, row, 1).value_or(0));
  return constants;
}

}  // namespace heaproot
