#include "dumpreader/symbols/llvm/dwarf_unit.h"

#include <llvm/Support/DataExtractor.h>

#include <unordered_map>
#include <unordered_set>

namespace heaproot {
namespace {

namespace dw = llvm::dwarf;

std::string name_of(const llvm::DWARFDie& die) { return die ? dw::toString(die.find(dw::DW_AT_name), "") : ""; }

llvm::DWARFDie type_of(const llvm::DWARFDie& die) { return die.getAttributeValueAsReferencedDie(dw::DW_AT_type); }

UnitMember::Kind member_kind(const llvm::DWARFDie& type) {
  switch (type ? type.getTag() : dw::DW_TAG_null) {
    case dw::DW_TAG_reference_type: return UnitMember::Kind::Reference;
    case dw::DW_TAG_pointer_type: return UnitMember::Kind::Pointer;
    case dw::DW_TAG_base_type: return UnitMember::Kind::Number;
    case dw::DW_TAG_class_type:
    case dw::DW_TAG_structure_type: return UnitMember::Kind::Record;
    case dw::DW_TAG_enumeration_type: return UnitMember::Kind::Enum;
    default: return UnitMember::Kind::Other;
  }
}

UnitType read_type(const llvm::DWARFDie& die) {
  UnitType type{.name = name_of(die), .is_enum = die.getTag() == dw::DW_TAG_enumeration_type};
  if (type.is_enum) type.base = name_of(type_of(die));
  for (const llvm::DWARFDie child : die.children()) {
    if (child.getTag() == dw::DW_TAG_inheritance) type.base = name_of(type_of(child));
    if (child.getTag() == dw::DW_TAG_subprogram) type.methods.push_back(name_of(child));
    if (const auto value = child.getTag() == dw::DW_TAG_enumerator ? child.find(dw::DW_AT_const_value) : std::nullopt)
      type.enumerators.emplace_back(name_of(child), value->getRawUValue());
    if (child.getTag() != dw::DW_TAG_member) continue;
    const auto offset = dw::toUnsigned(child.find(dw::DW_AT_data_member_location));
    const llvm::DWARFDie member_type = type_of(child);
    (offset ? type.fields : type.statics)
        .push_back({name_of(child), static_cast<uint32_t>(offset.value_or(0)), member_kind(member_type),
                    name_of(member_type)});
  }
  return type;
}

/// An address, any number of loads, and an offset.
std::optional<StaticPlace> read_place(const llvm::DWARFDie& variable, Address base) {
  const auto bytes = dw::toBlock(variable.find(dw::DW_AT_location));
  if (!bytes) return std::nullopt;
  const llvm::DataExtractor expression(*bytes, /*IsLittleEndian=*/true, 8);
  uint64_t at = 0;
  if (expression.getU8(&at) != dw::DW_OP_addr) return std::nullopt;
  StaticPlace place{expression.getU64(&at) - base};
  while (expression.isValidOffset(at)) {
    const uint8_t operation = expression.getU8(&at);
    if (operation == dw::DW_OP_deref) place.is_indirect = true;
    if (operation == dw::DW_OP_plus_uconst) place.offset = static_cast<uint32_t>(expression.getULEB128(&at));
  }
  return place;
}

}  // namespace

std::vector<UnitType> read_unit_types(llvm::DWARFUnit& unit, Address base) {
  std::vector<UnitType> types;
  std::unordered_set<std::string> names;
  std::unordered_map<uint64_t, size_t> by_position;
  for (const llvm::DWARFDie die : unit.getUnitDIE(/*ExtractUnitDIEOnly=*/false).children()) {
    const UnitMember::Kind kind = member_kind(die);
    if (kind == UnitMember::Kind::Record || kind == UnitMember::Kind::Enum) {
      if (die.find(dw::DW_AT_declaration) || !names.insert(name_of(die)).second) continue;
      by_position[die.getOffset()] = types.size();
      types.push_back(read_type(die));
    } else if (die.getTag() == dw::DW_TAG_variable) {
      const llvm::DWARFDie member = die.getAttributeValueAsReferencedDie(dw::DW_AT_specification);
      const auto owner =
          member && member.getParent() ? by_position.find(member.getParent().getOffset()) : by_position.end();
      if (const auto place = owner != by_position.end() ? read_place(die, base) : std::nullopt)
        types[owner->second].static_places.push_back(*place);
    }
  }
  return types;
}

}  // namespace heaproot
